#!/bin/sh
# Starts the program of this name with the tarball's own C library, libraries and data, so that it
# runs on any Linux. NVIDIA's libraries still come from the machine.
self=$(readlink -f "$0")
root=${self%/bin/*}
libraries=$root/lib/myofield/glibc:$root/lib/myofield/runtime${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

export DCMDICTPATH="$root/share/myofield/dicom.dic:$root/share/myofield/private.dic"
export GCONV_PATH="$root/lib/myofield/glibc/gconv"
export FONTCONFIG_FILE="$root/share/myofield/fonts.conf"
# The machine's own plugins were built for another Qt. libexec/qt.conf names ours.
unset QT_PLUGIN_PATH QT_QPA_PLATFORM_PLUGIN_PATH
# Debian's OpenSSL does not know where other distributions keep the trusted authorities.
for authorities in /etc/pki/tls/cert.pem /etc/ssl/ca-bundle.pem /etc/ssl/certs/ca-certificates.crt; do
    if [ -r "$authorities" ]; then export SSL_CERT_FILE="${SSL_CERT_FILE:-$authorities}"; fi
done

exec "$root/libexec/myofield-loader" --argv0 "$0" --library-path "$libraries" \
    "$root/libexec/${self##*/}" "$@"
