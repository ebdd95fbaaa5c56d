function __myofield_offers
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    $typed[1] --complete $typed[2..] "$current" 2>/dev/null
end
complete -c myofield-cli -f -n '__myofield_offers | count >/dev/null' -a '(__myofield_offers)'
