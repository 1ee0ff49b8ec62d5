#!/bin/sh
# Downloads mem for this machine, verifies its checksum, and runs `mem install` with this script's arguments.
# MEM_RELEASE_URL names the folder that holds the release's files. The copy attached to a release has its own filled in.
set -eu

fail() {
  echo "mem: $*" >&2
  exit 1
}

main() {
  url="${MEM_RELEASE_URL:-}"
  [ -n "$url" ] || fail "set MEM_RELEASE_URL to the folder that holds the release's files"
  case "$(uname -s)-$(uname -m)" in
    Linux-x86_64) file=mem-linux-x64 ;;
    Linux-aarch64 | Linux-arm64) file=mem-linux-arm64 ;;
    Darwin-x86_64) file=mem-darwin-x64 ;;
    Darwin-arm64) file=mem-darwin-arm64 ;;
    *) fail "there is no release for $(uname -sm). On Windows, use install.ps1" ;;
  esac

  # In the home folder, since some systems run nothing from /tmp.
  folder=$(mktemp -d "$HOME/.mem-download.XXXXXX")
  trap 'rm -rf "$folder"' EXIT
  trap 'exit 130' INT TERM
  for name in SHA256SUMS "$file"; do
    curl -fsSL -o "$folder/$name" "${url%/}/$name" || fail "cannot download ${url%/}/$name"
  done
  if command -v sha256sum >/dev/null; then hash=sha256sum; else hash="shasum -a 256"; fi
  sum=$($hash <"$folder/$file")
  grep -qx "${sum%% *}  $file" "$folder/SHA256SUMS" || fail "$file does not match its checksum, so nothing was installed"

  chmod +x "$folder/$file"
  # Piped into sh, this script is the standard input, and the questions need the terminal.
  if [ ! -t 0 ] && [ -t 2 ]; then
    "$folder/$file" install "$@" <&2
  else
    "$folder/$file" install "$@"
  fi
}

# Last, so that a download that was cut short runs nothing.
main "$@"
