#!/usr/bin/env bash
# Runs a batch as a job array on a one-node Slurm of its own, on loopback: slurm_test.sh MYOFIELD-CLI
# Exits with 77, which ctest shows as skipped, where Slurm cannot start.
set -euo pipefail
cli=$(realpath "$1")
PATH=$PATH:/usr/sbin

skip() { echo "Skipped: $*"; exit 77; }
fail() { echo "Failed: $*"; tail -n 20 "$work"/*.log "$results"/logs/*; exit 1; }
# within SECONDS COMMAND...: whether the command succeeds before that time is up.
within() {
    local end=$((SECONDS + $1))
    shift
    until "$@"; do ((SECONDS < end)) || return 1; sleep 0.2; done
}

for tool in munged slurmctld slurmd sbatch python3; do
    command -v $tool >/dev/null || skip "$tool is absent: run scripts/install-test-tools.sh"
done
# Slurm can listen on every address, or on that of the host's name, and on nothing else.
[[ $(getent ahostsv4 "$(hostname)") == 127.* ]] || skip "this host's name is not a loopback address"

work=$(mktemp -d)
results="$work/it's done"
daemons=()
queueIsEmpty() { local jobs && jobs=$(squeue --noheader) && [[ -z $jobs ]]; }
stopSlurm() {
    if [[ -v running ]]; then
        if scancel --user="$(id -un)"; then within 20 queueIsEmpty || true; fi
    fi
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
}
trap stopSlurm EXIT
cd "$work"

# Nothing of a real cluster, or of a job that this runs in, may reach the commands below.
unset "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}" "${!SCANCEL_@}" "${!SINFO_@}"
export SLURM_CONF=$work/slurm.conf
read -r controlPort nodePort < <(python3 -c "
import socket
print(*[s.getsockname()[1] for s in [socket.create_server(('127.0.0.1', 0)) for _ in 'ab']])")
mkdir state spool
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$controlPort
SlurmdPort=$nodePort
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
MailProg=/bin/true
MessageTimeout=30
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES State=UP
END
(umask 077 && head -c 128 /dev/urandom >munge.key)
chmod 711 . # munged insists that its socket can be reached
munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munged.pid" --seed-file="$work/munge.seed" &>munged.log &
daemons+=($!)
within 20 test -S munge.socket || skip "munged did not start: $(tail -n 1 munged.log)"
slurmctld -D &>slurmctld.log &
daemons+=($!)
within 30 test -e state/clustername || skip "slurmctld did not start: $(tail -n 1 slurmctld.log)"
slurmd -D -N node &>slurmd.log &
daemons+=($!)
nodeIsIdle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
within 60 nodeIsIdle || skip "the node did not come up: $(tail -q -n 1 slurmctld.log slurmd.log)"
running=1

mkdir cohort cohort/p5
for number in 1 2 3 4; do
    "$cli" phantom -o phantom --size 64 --slices 5 --phases 2 --ef $((30 + 8 * number)) >/dev/null
    if [[ -d phantom/dicom ]]; then mv phantom/dicom cohort/p$number; else mv phantom/cine.nii.gz cohort/p$number.nii.gz; fi
done
options=(--no-strain --model none --motion off --threads 1 --backend cpu)
"$cli" batch cohort -o alone "${options[@]}"
"$cli" batch cohort -o "$results" --slurm 3 "${options[@]}"

# Of a stepped array, the middle task never runs. The merge must say so.
array=$(sh "$results/submit.sh" --array=10-30:10 --hold | grep -o '[0-9]\+' | head -n 2)
read -r -d '' array merge <<<"$array" || true
scancel "${array}_20"
scontrol release "${array}_10,${array}_30,$merge"
within 300 queueIsEmpty || fail "the first array did not end"
[[ ! -e $results/table.csv ]] || fail "a table without two of its studies passes for whole"
missing=$(grep -h '^Missing' "$results"/logs/merge-*.log | cut -d: -f2 | tr -d '\n')
[[ $missing == " p2 p5" ]] || fail "the merge misses '$missing', not p2 and p5"

(cd "$results" && sh submit.sh)
within 300 queueIsEmpty || fail "the second array did not end"
cmp alone/table.csv "$results/table.csv" || fail "the merged table is not that of one run"
(($(cat "$results"/logs/task-*.log | grep -c 'LV EDV') == 4)) || fail "a study was analysed twice"
echo Passed
