# shellcheck shell=bash
# Makes a minimal Debian system in the folder $root, which is removed when the script ends, and
# defines `inside`. The script that sources this must run as root.

if ! command -v debootstrap >/dev/null; then
  apt-get update -qq
  apt-get install -qq -y debootstrap >/dev/null
fi

# The release, the mirror and the proxy are those of this machine.
# shellcheck source=/dev/null
release=$(source /etc/os-release && echo "$VERSION_CODENAME")
# shellcheck disable=SC2016 # apt expands these
sources=$(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' \
  'Origin: Debian' 'Identifier: Packages' | sort -u)
mirror=$(awk -v release="$release" '$3 == release { print $2; exit }' <<<"$sources")
: "${mirror:?apt knows no Debian mirror for $release; run apt-get update}"
eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"
export http_proxy https_proxy

root=$(mktemp -d --tmpdir libjfr-root-XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# Mounts that are made under this command are private to it, and end with it.
privately() { unshare --mount --pid --fork --kill-child "$@"; }

certificates=()
[[ $sources != *https:* ]] || certificates=(--include=ca-certificates)
echo "Making a minimal Debian $release in $root"
privately --mount-proc debootstrap --variant=minbase "${certificates[@]}" "$release" "$root" "$mirror" >/dev/null
echo "$sources" >"$root/etc/apt/sources.list"
cp /etc/hosts "$root/etc/hosts"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io" # nothing here has to survive a crash

environment=(HOME=/root LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin)
for name in http_proxy https_proxy no_proxy; do
  [[ -z ${!name:-} ]] || environment+=("$name=${!name}")
done

# inside SCRIPT runs it with the system's bash.
inside() {
  # shellcheck disable=SC2016 # the inner shell expands these
  privately --mount-proc="$root/proc" env -i "${environment[@]}" bash -ec '
    mount --rbind /dev "$0/dev"
    mount --rbind /sys "$0/sys"
    chroot "$0" bash -e -o pipefail -c "$1"' "$root" "$1"
}
