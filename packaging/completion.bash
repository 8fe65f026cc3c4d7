# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
#
# Completion for gator and gatord. Commands, options and choices come from --help.

_gator_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# Completes an option, or its value, by the help text in $1. Fails if the word is an operand.
_gator_options() {
	local line
	line=$(grep -E -m 1 -e "^ +(-., )?${prev}[= ][A-Z]|^ +$prev, --[a-z-]+[= ][A-Z]" <<<"$1" 2>/dev/null)
	if [[ $prev == -* && $line ]]; then
		case $line in
		*[=\ ]DIR\ *) _filedir -d ;;
		*[=\ ]FILE\ * | *[=\ ]CAPTURE\ * | *.apc\ *) _filedir ;;
		*Y/N*) _gator_offer 'yes no' ;;
		*) _gator_offer "$(grep -oE '  [a-z-]+(, [a-z-]+)* or [a-z-]+' <<<"$line" | sed 's/,\| or//g')" ;;
		esac
	elif [[ $cur == -* ]]; then
		_gator_offer "$(grep -oE -e '^ +(-., )?--[a-z-]+' <<<"$1" | sed 's/.* //')"
	else
		return 1
	fi
}

# Completes what follows one of the given words as a command line of its own.
_gator_command_after() {
	local index
	for ((index = 1; index < COMP_CWORD; index++)); do
		if [[ " $* " == *" ${COMP_WORDS[index]} "* ]]; then
			_command_offset $((index + 1))
			return 0
		fi
	done
	return 1
}

_gator() {
	# shellcheck disable=SC2034 # _init_completion sets them all.
	local cur prev words cword split help
	_init_completion -s -n : || return
	_gator_command_after -- && return
	if ((cword == 1)) || [[ ${words[1]} == help ]]; then
		_gator_offer "$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\).*/\1/p')"
		return
	fi
	help=$("$1" "${words[1]}" --help 2>/dev/null)
	_gator_options "$help" && return
	if [[ $(head -n 2 <<<"$help") != *TARGET* ]]; then
		_filedir
	elif [[ $cur == ssh://* ]]; then
		_known_hosts_real -a -p // -- "${cur#ssh://}"
	else
		_known_hosts_real -- "$cur"
	fi
}

_gatord() {
	# shellcheck disable=SC2034
	local cur prev words cword split
	_init_completion -s || return
	_gator_command_after -A --app || _gator_options "$("$1" --help)"
}

complete -F _gator gator
complete -F _gatord gatord
