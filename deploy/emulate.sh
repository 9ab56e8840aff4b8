#!/usr/bin/env bash
# Installs the wheel on Debian's arm64 Python, and runs it as a Cortex-A53 under qemu-user-static.
# It needs no root, and writes only in FOLDER. Afterwards FOLDER/sylcap is the emulated command.
set -euo pipefail

[ $# -ge 1 ] || { echo "usage: deploy/emulate.sh FOLDER [CORPUS [flags of sylcap-tools bench]]" >&2 && exit 2; }
command -v qemu-aarch64-static >/dev/null || { echo "sudo apt install qemu-user-static" >&2 && exit 1; }
project=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)
root=$folder/root
shift

if [ ! -e "$root/unpacked" ]; then
  mkdir -p "$root" "$folder"/apt/{lists,archives}/partial
  : >"$folder/apt/status"
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
    -o "Dir::State=$folder/apt" -o "Dir::State::status=$folder/apt/status" -o "Dir::Cache=$folder/apt")
  "${apt[@]}" update || echo "some package lists are missing; trying with the others" >&2
  "${apt[@]}" install -y --download-only --no-install-recommends python3 libstdc++6
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
  [ -e "$root/lib" ] || ln -s usr/lib "$root/lib"
  find "$root" -type l -lname '/*' -print0 | while IFS= read -rd '' link; do
    ln -sfn "$root$(readlink "$link")" "$link"
  done
  touch "$root/unpacked"
fi

# qemu would pass on this machine's own description, which ONNX Runtime cannot read as an ARM's, and dies of.
mkdir -p "$root/proc"
for ((core = 0; core < $(nproc --all); core++)); do
  printf '%s\t: %s\n' processor "$core" Features "fp asimd evtstrm crc32 cpuid" "CPU implementer" 0x41 \
    "CPU architecture" 8 "CPU variant" 0x0 "CPU part" 0xd03 "CPU revision" 4
  echo
done >"$root/proc/cpuinfo"

python=(qemu-aarch64-static -cpu cortex-a53 -L "$root" "$root/usr/bin/python3")
version=$("${python[@]}" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
rm -rf "$folder"/{source,wheel,site}
mkdir "$folder/source"
cp -r "$project"/{pyproject.toml,README.md,LICENSE,device,tools,models} "$folder/source"
python3 -m pip wheel -q --no-deps --wheel-dir "$folder/wheel" "$folder/source"
python3 -m pip install -q --target "$folder/site" --python-version "$version" --only-binary :all: \
  --platform manylinux_2_28_aarch64 --platform manylinux_2_27_aarch64 --platform manylinux_2_26_aarch64 \
  --platform manylinux2014_aarch64 "$folder"/wheel/*.whl
printf '#!/usr/bin/env bash\nPYTHONPATH=%q exec %s -s -P -m sylcap "$@"\n' "$folder/site" "${python[*]@Q}" >"$folder/sylcap"
chmod +x "$folder/sylcap"

"$folder/sylcap" caption --sample --config /dev/null --format text
if [ $# -gt 0 ]; then sylcap-tools bench "$@" --engines sylcap --other "${folder@Q}/sylcap"; fi
