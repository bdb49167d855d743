#!/usr/bin/env bash
# Installs the downloads in dist on a new Debian 12 that has no Python, smoke-tests them as an
# ordinary user, and removes the package. Run it as root after build.py.
#
#   smoke-on-clean-debian.sh [MODEL_FOLDER]      without one, the built-in model is downloaded
set -euo pipefail

if [ $$ != 1 ]; then
    # Every mount and process ends with these namespaces, however the script ends.
    exec unshare --mount --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

model=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."
base=build/debian-12
work=$PWD/build/smoke
system=$work/system
export DISPLAY=${SMOKE_DISPLAY:-:83} DEBIAN_FRONTEND=noninteractive

as_root() { LC_ALL=C.UTF-8 chroot "$system" "$@"; }
as_player() {
    chroot --userspec=player:player "$system" env -i -C /home/player HOME=/home/player \
        PATH=/usr/bin LANG=C.UTF-8 DISPLAY="$DISPLAY" XDG_RUNTIME_DIR=/home/player/run "$@"
}
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" && false; }; }
install_packages() { quietly as_root apt-get install --yes --no-install-recommends "$@"; }

rm -rf "$work"
mkdir -p "$work"
if ! command -v debootstrap >/dev/null || ! command -v Xvfb >/dev/null; then
    quietly apt-get update
    quietly apt-get install --yes debootstrap debian-archive-keyring xvfb
fi

echo "== A new Debian 12"
if [ ! -d $base ]; then
    quietly debootstrap --variant=minbase bookworm "$work/new"
    mv "$work/new" $base
fi
cp -a $base "$system"
cp /etc/hosts /etc/resolv.conf "$system/etc"
mount -t proc proc "$system/proc"
mount --rbind /dev "$system/dev"
as_root useradd --create-home player
as_player mkdir -m 700 run
options=()
if [ -n "$model" ]; then
    mount --bind --read-only "$model" "$system/mnt"
    options=(--model-folder /mnt)
fi
# Frozen too, since there is no Python to run it.
quietly build/environment/bin/python -m PyInstaller --specpath "$work" --workpath "$work/analysis" \
    --distpath "$system/srv" packaging/smoke_test.py
chmod -R a+rX "$system/srv"
smoke=/srv/smoke_test/smoke_test
version=$(build/environment/bin/python -c \
    'from importlib.metadata import version; print(version("covel-desktop"))')
install -m 644 dist/*-"$version"-*.deb "$system/srv/app.deb"
install -m 644 dist/*-"$version"-*.tar.xz "$system/srv/app.tar.xz"
# Outside, so that its libraries cannot stand in for a dependency that the package forgot.
Xvfb "$DISPLAY" -screen 0 1280x800x24 -nolisten tcp -nolisten unix -nolock 2>/dev/null &

echo "== The package, with only what it depends on"
quietly as_root apt-get update
install_packages /srv/app.deb
if as_root sh -c 'find /opt -name "*.so*" | LD_LIBRARY_PATH=/opt/covel-desktop/_internal xargs ldd' |
    grep 'not found'; then
    exit 1
fi
as_player $smoke /usr/bin/covel-desktop "${options[@]}" --keep "冒烟 测试" \
    --steps modules window builtin bench task children

echo "== The portable archive"
as_player mkdir "便携 版"
tar -xf "$system/srv/app.tar.xz" -C "$system/home/player/便携 版"
as_player "便携 版/covel-desktop/add-to-menu.sh"
as_player $smoke "便携 版/covel-desktop/covel-desktop" --steps modules window bench children

echo "== A real keyring"
install_packages dbus gnome-keyring
as_player dbus-run-session -- sh -c "
    printf test | gnome-keyring-daemon --unlock --components=secrets >/dev/null
    $smoke /usr/bin/covel-desktop --steps keyring"
if as_root sh -c 'ls /usr/bin/python*' 2>/dev/null; then
    echo "Python was installed, so the test proves too little."
    exit 1
fi

echo "== Removing the package"
as_player mv "冒烟 测试/home" .covel
as_player mv "冒烟 测试/data" .local/share/covel-desktop
users_files() { as_player find .covel .local/share/covel-desktop -type f -exec cksum {} + | sort; }
before=$(users_files)
quietly as_root apt-get purge --yes covel-desktop
as_root test ! -e /opt/covel-desktop -a ! -L /usr/bin/covel-desktop
[ "$before" = "$(users_files)" ]
echo "ok      the program is gone, and $(wc -l <<<"$before") files of the user's are unchanged"
