# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Driving the module from a board's shell.

G=/dev/gator

# load [MODULE [PARAMETER...]] sets $P to the prefix of CPU 0's counters.
load() {
	module=${1:-gator}
	[ $# = 0 ] || shift
	insmod "/$module.ko" "$@"
	mkdir -p $G
	mount -t gatorfs nodev $G
	P=$(basename "$(grep -lx "$(cat $G/cpu/0/cluster)" $G/clusters/*)")
	echo 0 >$G/response_type
	echo 128 >$G/backtrace_depth
}

unload() {
	umount $G
	rmmod "$module"
}

# count COUNTER [EVENT]
count() {
	[ $# = 1 ] || echo "$2" >"$G/events/$1/event"
	echo 1 >"$G/events/$1/enabled"
}

count_cycles_and_instructions() {
	count "${1:-$P}_ccnt"
	count "${1:-$P}_cnt0" 8
}

# begin RATE starts a capture that nobody reads yet.
begin() {
	echo "$1" >$G/tick
	exec 3<$G/buffer
	echo 1 >$G/enable
}

# read_into FILE; the data goes to memory first, since the shared folder is slow.
read_into() {
	capture=$1
	cat <&3 >/tmp/capture &
	reader=$!
}

end() {
	echo 0 >$G/enable
	wait "$reader"
	exec 3<&-
	mv /tmp/capture "$capture"
}

# record FILE RATE COMMAND...
record() {
	begin "$2"
	read_into "$1"
	shift 2
	"$@" 3<&-
	end
}

fail() {
	echo "FAILED: $*"
	exit 1
}

# is FILE VALUE
is() {
	[ "$(cat "$G/$1")" = "$2" ] || fail "$1 is $(cat "$G/$1"), not $2"
}

# refused MESSAGE COMMAND
refused() {
	if said=$(sh -c "$2" 2>&1); then fail "not refused: $2"; fi
	case $said in *"$1"*) ;; *) fail "$2 said '$said', not '$1'" ;; esac
}
