# Makes the Weft in this file's folder visible beside the other OpenCL platforms. Source it from sh, bash or zsh:
#
#   . /path/to/env.sh

weft_own_path() {
  if [ -n "${BASH_VERSION-}" ]; then
    eval 'printf %s "${BASH_SOURCE[0]}"'
  elif [ -n "${ZSH_VERSION-}" ]; then
    eval 'printf %s "${(%):-%x}"'
  else
    # A plain sh does not name the file that it is reading, but has it open.
    for weft_file in /proc/"$1"/fd/*; do
      weft_file=$(readlink "$weft_file") || continue
      case $weft_file in
        */env.sh) if [ -e "${weft_file%/*}/lib/weft/gather-vendors" ]; then printf %s "$weft_file" && return; fi ;;
      esac
    done
  fi
}

# weft_add VARIABLE FOLDER [last]: adds to a search path, once.
weft_add() {
  eval "weft_path=\${$1-}"
  case ":$weft_path:" in
    *":$2:"*) ;;
    ::) weft_path=$2 ;;
    *) if [ $# = 3 ]; then weft_path=$weft_path:$2; else weft_path=$2:$weft_path; fi ;;
  esac
  export "$1=$weft_path"
}

weft_set_up() {
  # In a subshell, $$ would be the parent.
  IFS=' ' read -r weft_process weft_path < /proc/self/stat
  weft_root=$(readlink -f -- "$(weft_own_path "$weft_process")") || weft_root=
  weft_root=${weft_root%/*}
  case $weft_root in
    "") echo "env.sh: cannot find its own folder; source it from sh, bash or zsh" >&2 && return 1 ;;
    *[:\;]*) echo "env.sh: a search path cannot hold '$weft_root', which has a ':' or ';'" >&2 && return 1 ;;
  esac
  weft_path=$("$weft_root/lib/weft/gather-vendors" "$weft_root/lib/weft/libweft.so") || return
  export WEFT_ROOT="$weft_root" OCL_ICD_VENDORS="$weft_path"
  weft_add PATH "$WEFT_ROOT/bin"
  # The tarball has a loader and headers. Any that the user has chosen come first.
  if [ -e "$WEFT_ROOT/lib/libOpenCL.so" ]; then
    weft_add LD_LIBRARY_PATH "$WEFT_ROOT/lib" last
    weft_add LIBRARY_PATH "$WEFT_ROOT/lib" last
    weft_add CPATH "$WEFT_ROOT/include" last
    weft_add CMAKE_PREFIX_PATH "$WEFT_ROOT" last
  fi
}

weft_finish() {
  unset -f weft_own_path weft_add weft_set_up weft_finish
  unset weft_process weft_root weft_path
  return "$1"
}

if weft_set_up; then weft_finish 0; else weft_finish 1; fi
