#!/usr/bin/env bash
# Installs Sylcap as a service on 64-bit Raspberry Pi OS Lite, or removes it. Running it again upgrades.
set -euo pipefail

usage="usage: sudo deploy/install.sh [--memory MB] [--hotspot] | --uninstall [--purge]"
here=$(cd "$(dirname "$0")" && pwd)
program=/opt/sylcap
home=/var/lib/sylcap
unit=/etc/systemd/system/sylcap.service
wrapper=/usr/local/bin/sylcap-device
memory="" hotspot="" uninstall="" purge="" fresh=""

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

systemd_runs() { [ -d /run/systemd/system ]; }

while [ $# -gt 0 ]; do
  case $1 in
    --memory)
      [[ ${2:-} =~ ^[1-9][0-9]{1,5}$ ]] || fail "--memory takes a number of MB, such as 128"
      memory=$2
      shift
      ;;
    --hotspot) hotspot=yes ;;
    --uninstall) uninstall=yes ;;
    --purge) purge=yes ;;
    -h | --help) echo "$usage" && exit ;;
    *) fail "$usage" ;;
  esac
  shift
done
[ -z "$purge" ] || [ -n "$uninstall" ] || fail "$usage"
case $(dpkg --print-architecture) in
  arm64 | amd64) ;;
  *) fail "this system is 32-bit, and ONNX Runtime has no wheel for that; install the 64-bit Raspberry Pi OS Lite" ;;
esac
[ "$(id -u)" = 0 ] || fail "run it with sudo"

remove() {
  if [ -e $unit ]; then
    if systemd_runs; then systemctl stop sylcap; fi
    systemctl disable sylcap
  fi
  rm -rf $unit $unit.d $wrapper $program $program.*
  if systemd_runs; then systemctl daemon-reload; fi
  if command -v nmcli >/dev/null; then nmcli connection delete sylcap-hotspot 2>/dev/null || true; fi
  if [ -n "$purge" ]; then
    rm -rf $home
    if id sylcap >/dev/null 2>&1; then userdel sylcap; fi
    echo "Sylcap is removed, with the wearer's settings, words and history."
  else
    echo "Sylcap is removed. The wearer's settings, words and history are still in $home; --purge deletes them."
  fi
}

install_program() {
  local packages=(libportaudio2 alsa-utils python3-venv) name
  apt-get update -qq
  # For the pins and the SPI panel. They need compiling, so they come from the system, which has them on a Pi.
  for name in python3-lgpio python3-rpi-lgpio python3-spidev; do
    if apt-cache show "$name" >/dev/null 2>&1; then packages+=("$name"); fi
  done
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"

  # The new release is built apart and tried first, so that a failure leaves the old one running.
  fresh=$(mktemp -d $program.XXXXXX)
  trap 'rm -rf "$fresh"' EXIT
  chmod 755 "$fresh"
  /usr/bin/python3 -m venv --system-site-packages "$fresh"
  mkdir "$fresh/source"
  cp -r "$here"/../{pyproject.toml,README.md,LICENSE,device,tools,models} "$fresh/source"
  "$fresh/bin/pip" install -q --no-cache-dir "$fresh/source[board]"
  rm -rf "$fresh/source"
  "$fresh/bin/sylcap" caption --sample --config /dev/null --format text ${memory:+--memory "$memory"} >/dev/null
  trap - EXIT
  if systemd_runs && [ -e $unit ]; then systemctl stop sylcap; fi
  ln -sfn "$fresh" $program
  for name in "$program".*; do
    if [ "$name" != "$fresh" ]; then rm -rf "$name"; fi
  done
}

install_service() {
  local group
  id sylcap >/dev/null 2>&1 || useradd --system --user-group --home-dir $home --shell /usr/sbin/nologin sylcap
  for group in audio gpio i2c spi; do
    if getent group $group >/dev/null; then usermod -aG $group sylcap; fi
  done
  install -d -o sylcap -g sylcap -m 700 $home
  runuser -u sylcap -- sh -c "umask 077; mkdir -p $home/.config/sylcap; cd $home/.config/sylcap
    [ -e settings.yaml ] || cat >settings.yaml" <"$here/settings.yaml"
  install -m 755 "$here/sylcap-device" $wrapper
  install -m 644 "$here/sylcap.service" $unit
  if [ -n "$memory" ]; then
    mkdir -p $unit.d
    printf '[Service]\nMemoryMax=%sM\n' "$memory" >$unit.d/memory.conf
  fi
  systemctl enable sylcap
  if systemd_runs; then
    systemctl daemon-reload
    systemctl restart sylcap || fail "the service did not start; see: journalctl -u sylcap, and: sudo sylcap-device doctor"
  fi
}

prepare_board() {
  local cmdline=/boot/firmware/cmdline.txt
  if command -v raspi-config >/dev/null; then
    raspi-config nonint do_i2c 0
    raspi-config nonint do_spi 0
  fi
  # A Pi's firmware switches the memory controller off, and MemoryMax would then do nothing.
  if [ -e $cmdline ] && ! grep -qw cgroup_enable=memory $cmdline; then
    sed -i '1s/$/ cgroup_enable=memory/' $cmdline
    echo "Restart the board for the memory limit to take effect."
  fi
}

make_hotspot() {
  if ! nmcli connection show sylcap-hotspot >/dev/null 2>&1; then
    nmcli connection add type wifi ifname wlan0 con-name sylcap-hotspot ssid Sylcap mode ap \
      802-11-wireless.band bg ipv4.method shared ipv4.addresses 10.42.0.1/24 ipv6.method disabled \
      wifi-sec.key-mgmt wpa-psk wifi-sec.proto rsn wifi-sec.pairwise ccmp \
      wifi-sec.psk "$(head -c 10 /dev/urandom | base32 | tr '[:upper:]' '[:lower:]')" \
      connection.autoconnect yes connection.autoconnect-priority 100 >/dev/null
  fi
  echo "After a restart the board makes the Wi-Fi network 'Sylcap', and joins no other."
  echo "Its password is $(nmcli --show-secrets -g wifi-sec.psk connection show sylcap-hotspot)"
  echo "The page will then be at:"
  $wrapper link --listen 10.42.0.1
}

if [ -n "$uninstall" ]; then
  remove
  exit
fi
[ -z "$hotspot" ] || command -v nmcli >/dev/null || fail "--hotspot needs NetworkManager"
umask 022
install_program
prepare_board
install_service
echo "Sylcap is installed, and starts with the board. Its settings are in $home/.config/sylcap/settings.yaml."
if [ -n "$hotspot" ]; then make_hotspot; else $wrapper link; fi
