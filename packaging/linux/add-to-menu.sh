#!/bin/sh
# Adds this portable copy to your applications menu. Run it again if you move the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu=${XDG_DATA_HOME:-$HOME/.local/share}/applications
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/covel-desktop.desktop"
    printf 'Exec="%s/covel-desktop"\nIcon=%s/covel-desktop.svg\n' "$here" "$here"
} >"$menu/covel-desktop.desktop"
echo "Added 已添加: $menu/covel-desktop.desktop"
