# A Slurm cluster of one node on loopback, whose every file is in the current folder. It leaves the
# host's cgroups, munge key and Slurm configuration alone.
daemons=()

port_is_free() { ! grep -qsi ":$(printf %04x "$1") " /proc/net/tcp /proc/net/tcp6; }

write_config() {
    local port=$((20000 + $$ % 5000 * 2))
    until port_is_free $port && port_is_free $((port + 1)); do port=$((port + 2)); done
    cat >"$SLURM_CONF" <<END
ClusterName=gridtune
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
# A requeued job waits until its credential has expired, by default for two minutes.
AuthInfo=socket=$PWD/munge/socket,cred_expire=5
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
# Otherwise the first job takes all the memory, and the others wait.
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
GresTypes=gpu
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=4 Gres=gpu:4
PartitionName=all Nodes=node Default=YES State=UP
END
    # Slurm wants a file for each GPU. Nothing opens them.
    mkfifo gpu{0..3}
    echo "Name=gpu File=$PWD/gpu[0-3]" >gres.conf
}

start_daemon() {
    "$@" >"$1.log" 2>&1 &
    daemons=("$!" "${daemons[@]}")
}

node_is_idle() { [ "$(timeout 5 sinfo -h -o %t)" = idle ]; }
queue_is_empty() { [ -z "$(timeout 5 squeue -h 2>/dev/null)" ]; }

cluster_start() {
    export SLURM_CONF=$PWD/slurm.conf
    mkdir -m 755 munge state spool
    (umask 077 && head -c 128 /dev/urandom >munge/key)
    write_config
    start_daemon munged --foreground --socket="$PWD/munge/socket" --key-file="$PWD/munge/key" \
        --pid-file="$PWD/munge/pid" --seed-file="$PWD/munge/seed"
    wait_until test -S munge/socket
    start_daemon slurmctld -D
    start_daemon slurmd -D -N node
    wait_until node_is_idle
}

cluster_stop() {
    [ ${#daemons[@]} -gt 0 ] || return 0
    timeout 5 scancel --partition=all 2>/dev/null || true
    for _ in $(seq 50); do
        ! queue_is_empty || break
        sleep 0.2
    done
    for daemon in "${daemons[@]}"; do
        kill "$daemon" 2>/dev/null || true
        wait "$daemon" || true
    done
}
