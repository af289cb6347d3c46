#!/usr/bin/env bash
# Makes an sdist and a wheel from it, installs that in a new virtual environment outside the checkout, and uses it as a
# new user would. `./dev test package` runs this after the release build, whose objects ccache then hands out again.
#
#   test_packaging.sh PYTHON     PYTHON has the packages of requirements-dev.txt
set -euo pipefail
python=$(realpath --no-symlinks "$1")
root=$(realpath "$(dirname "$0")/../../..")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH
export PIP_DISABLE_PIP_VERSION_CHECK=1
export CXX=${CXX:-c++} # As CMake names it. Under Python's name for it, ccache would take it for another compiler.

expect() {
  local status=0
  "${@:3}" >output.txt 2>&1 || status=$?
  [[ $status == "$1" ]] && grep -q -- "$2" output.txt && return
  cat output.txt
  echo "expected status $1 and '$2', but got status $status from: ${*:3}" >&2
  exit 1
}

expect 0 'tar.gz' "$python" -m build --no-isolation --skip-dependency-check --sdist --outdir dist "$root"
mkdir source
tar -xf dist/twinrun-*.tar.gz -C source --strip-components=1

wheel() { "$python" -m build --no-isolation --skip-dependency-check --wheel --outdir dist source "$@"; }
expect 1 'apt-get install libfmt-dev librapidcheck-dev' wheel \
  -Ccmake.define.CMAKE_DISABLE_FIND_PACKAGE_{fmt,rapidcheck}=ON
CCACHE_BASEDIR=$scratch/source expect 0 '\.whl' wheel -Cbuild-dir=build/release \
  -Ccmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache -Ccmake.define.TWINRUN_WERROR=ON

"$python" -m venv venv
expect 0 'installed.*twinrun' venv/bin/pip install "$(echo dist/twinrun-*.whl)[pytest]"
rm -rf source
PATH=$scratch/venv/bin:$PATH

mkdir suite
echo 'fn main() { print("hello") }' >suite/hello.twin
expect 0 "^\['hello'\]" python -c 'import twinrun; print(twinrun.run("suite/hello.twin").output)'
expect 0 '"ok":true' twinrun gate suite --json
expect 0 '"ok":true' twinrun gate --shard 1/20 --json
expect 0 '^True' python -c 'import twinrun; print(twinrun.fuzz(cases=3).ok)'
echo 'fn main() { c = channel(0); recv(c) }' >suite/stuck.twin
expect 1 '1 failed, 1 passed' pytest suite --twinrun-seeds 5

if [[ $(uname -m) == x86_64 ]]; then
  expect 0 '^built' sh -c 'twinrun c++ -DLOCKED=0 "$0" -o counter && echo built' "$root/harness/plain/tests/programs/counter.cpp"
  expect 0 '^race' python -c 'import twinrun; print(twinrun.explore("counter").verdict)'
fi

echo 'import twinrun; twinrun.explore("a.twin").verdict == "dedlock"' >typo.py
expect 1 'comparison-overlap' "$python" -m mypy --strict --python-executable venv/bin/python typo.py
echo "The package works: $(du -h dist/twinrun-*.whl)"
