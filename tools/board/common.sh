# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
#
# The table of boards, the download cache, and Debian's archive for any architecture.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
mkdir -p "$root/.cache"
cache=$(realpath "$root/.cache")
PATH=$PATH:/usr/sbin:/sbin

die() {
	echo "$(basename "$0"): $*" >&2
	exit 1
}

# Sets board, arch, flavour and toolchain, or fails if there is no such board.
# shellcheck disable=SC2034
select_board() {
	read -r board _ arch flavour toolchain < <(awk -v name="$1" '$1 == name' \
		"$root/tools/board/boards.txt")
}

# cached DIR COMMAND...: unless DIR is complete, runs COMMAND in it, with $scratch as a folder
# that is thrown away. Several checkouts may share the cache, and an interrupted run starts anew.
cached() {
	local dir=$1 scratch=$1/scratch
	shift
	[ -e "$dir/complete" ] && return
	mkdir -p "$(dirname "$dir")"
	(
		flock 9
		[ -e "$dir/complete" ] && exit
		echo "  PREPARE .cache/${dir#"$cache"/}" >&2
		rm -rf "$dir"
		mkdir -p "$scratch"
		cd "$dir" || exit
		# shellcheck disable=SC2064
		trap "tail -n 30 '$dir/log' >&3" EXIT
		"$@" >log 2>&1
		trap - EXIT
		rm -rf "$scratch"
		touch "$dir/complete"
	) 9>"$dir.lock" 3>&2
}

# The system's mirrors of Debian 12, or on another distribution the one in $DEBIAN_MIRROR.
debian_mirrors() {
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
		grep -E ' bookworm(-updates|-security)?$' | grep -E '/debian(-security)?/ ' | sort -u |
		grep . || echo "${DEBIAN_MIRROR:?is not set, and this system has no mirror of Debian 12} bookworm"
}

# debian ARCH apt-get|apt-cache ARGUMENT...: runs apt for ARCH, or "source", with a state of its
# own, so that the system gains no foreign architecture and root is not needed.
debian() {
	local arch=$1 tool=$2 state=$cache/apt/$1 type=deb
	shift 2
	if [ "$arch" = source ]; then
		type=deb-src
		arch=$(dpkg --print-architecture)
	fi
	local options=(
		-q -o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
		-o "Dir::Cache=$state" -o "Dir::State::Lists=$state/lists"
		-o "Dir::State::status=$state/status" -o "Dir::Etc::SourceList=$state/sources.list"
		-o "Dir::Cache::pkgcache=pkgcache.bin" -o "Dir::Cache::srcpkgcache=srcpkgcache.bin"
		-o "Dir::Etc::SourceParts=$state/none" -o Acquire::Languages=none -o Acquire::Retries=3
		-o Acquire::GzipIndexes=false -o "APT::Sandbox::User=$(id -un)"
	)
	mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/none"
	(
		flock 8
		# Debian drops old kernels from the archive, so old lists name files that are gone.
		[ -n "$(find "$state" -maxdepth 1 -name updated -mmin -720)" ] && exit
		touch "$state/status"
		debian_mirrors | sed "s#.*#$type [signed-by=$keyring] & main#" >"$state/sources.list"
		apt-get "${options[@]}" --error-on=any update >&2 && touch "$state/updated"
	) 8>"$state/lock" || return
	"$tool" "${options[@]}" "$@"
}
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# unpack ARCH PACKAGE DIR [TAR-ARGUMENT...]
unpack() {
	local arch=$1 package=$2 dir=$3
	shift 3
	mkdir -p "$dir"
	(cd "$scratch" && debian "$arch" apt-get download "$package")
	dpkg-deb --fsys-tarfile "$scratch/$package"_*.deb | tar -x -C "$dir" "$@"
}

# Writes a folder to standard output as an initramfs. The kernel accepts several, end to end.
initramfs() {
	(cd "$1" && find . -mindepth 1 | cpio -o -H newc -R 0:0 --quiet)
}

elf_loader() {
	LC_ALL=C readelf -l "$1" | sed -n 's/.*program interpreter: \(.*\)\]/\1/p'
}
