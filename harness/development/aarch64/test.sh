#!/usr/bin/env bash
# Cross-builds the tests that depend on the processor, and runs them under qemu-user with small and with large pages.
# It needs Debian, whose mirrors hold the arm64 packages too. `./dev test aarch64` runs this.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
build=$(realpath --canonicalize-missing "$here/../../../build/aarch64")

# The packages are unpacked here and not installed, so the system need not take on a second architecture.
unpack_libraries() (
  mkdir -p "$build/apt/lists/partial"
  cd "$build/apt"
  local apt=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$PWD/lists"
    -o Dir::State::status=/dev/null -o "Dir::Cache=$PWD" -o APT::Sandbox::User="$(id -un)")
  local boost
  boost=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' 'libboost-context1*-dev' |
    sed -n 's/^installed libboost-context//p')
  apt-get "${apt[@]}" update
  apt-get "${apt[@]}" download "libboost$boost" "libboost-context$boost" libgtest-dev libgmock-dev
  for package in *.deb; do dpkg-deb --extract "$package" unpacked; done
  mv unpacked "$build/libraries"
)

[[ -d $build/libraries ]] || unpack_libraries
cmake -S "$here" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_CXX_FLAGS=-O2 -DCMAKE_PREFIX_PATH="$build/libraries/usr" \
  -DBoost_USE_STATIC_LIBS=ON -DTWINRUN_WERROR=ON -Dfmt_DIR="/usr/lib/$(gcc -print-multiarch)/cmake/fmt"
cmake --build "$build"

# A death test starts the program again by its first word, which therefore has to name this script.
cat >"$build/emulated_tests" <<'SCRIPT'
#!/bin/sh
exec qemu-aarch64 -0 "$0" "$(dirname "$0")/aarch64_tests" "$@"
SCRIPT
chmod +x "$build/emulated_tests"
ulimit -c 0
for page_size in 4096 65536; do
  echo "With pages of $page_size bytes:"
  QEMU_PAGESIZE=$page_size "$build/emulated_tests" --gtest_brief=1
done
