#!/bin/sh
# Installs what is missing: Debian packages, then .venv with the locked Python dependencies.
# Where it may not install system packages, it says how to, and still makes .venv/bin/hashsoc.
# PYTHON names the interpreter for a new .venv.
set -eu
cd "$(dirname "$0")/.."

python=${PYTHON:-python3}
stamp=.venv/installed
apt_packages=
brew_packages=

say() { echo "setup: $*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

have_header() { echo "#include <$1>" | g++ -E -x c++ - >/dev/null 2>&1; }
# Before 5.050, Verilator brings its own LZ4 for writing traces.
have_lz4() {
    verilator --version 2>/dev/null | grep -q '^Verilator 5\.0[0-4]' || have_header lz4.h
}
have_riscv_gcc() { have riscv64-unknown-elf-gcc || have riscv64-elf-gcc; }
# Only Debian has a package of it. Elsewhere, `hashsoc run` says if it is missing.
have_picolibc() {
    ! have apt-get || riscv64-unknown-elf-gcc -print-file-name=picolibc.specs 2>/dev/null | grep -q ^/
}
have_libfuzzer() {
    find "$(clang -print-resource-dir)" -follow -name 'libclang_rt.fuzzer*' | grep -q .
} 2>/dev/null
have_venv() { [ -f "$stamp" ] || "$python" -c 'import ensurepip, venv' 2>/dev/null; }

# need DEBIAN_PACKAGE HOMEBREW_FORMULA TEST...
need() {
    apt_package=$1 brew_package=$2
    shift 2
    if ! "$@"; then
        apt_packages="$apt_packages $apt_package"
        brew_packages="$brew_packages $brew_package"
    fi
}

apt_install() {
    if [ "$(id -u)" -eq 0 ]; then
        as_root=
    elif sudo -n true 2>/dev/null; then
        as_root='sudo -n'
    else
        return 1
    fi
    say "installing$apt_packages"
    # One unreachable source fails the update, but need not stop the installation.
    $as_root apt-get update -qq || true
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends $apt_packages
}

system_packages() {
    need verilator verilator have verilator
    need iverilog icarus-verilog have iverilog
    need g++ gcc have g++
    need make make have make
    need zlib1g-dev zlib have_header zlib.h
    need liblz4-dev lz4 have_lz4
    need gcc-riscv64-unknown-elf riscv64-elf-gcc have_riscv_gcc
    need picolibc-riscv64-unknown-elf "" have_picolibc
    need openfpgaloader openfpgaloader have openFPGALoader
    need tcl tcl-tk have tclsh
    need b3sum b3sum have b3sum
    need clang-format clang-format have clang-format
    need clang llvm have clang
    need libclang-rt-dev llvm have_libfuzzer
    need python3-venv python have_venv
    if [ -z "$apt_packages" ] || { have apt-get && apt_install; }; then
        return
    fi
    say "simulating, building, flashing and testing need tools that are missing. Install them with:"
    if have apt-get; then
        say "    sudo apt-get install$apt_packages"
    elif have brew || [ "$(uname)" = Darwin ]; then
        say "    brew install$brew_packages"
    else
        say "    your system's equivalent of: apt-get install$apt_packages"
    fi
}

make_venv() {
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        say "hashsoc needs Python 3.11 or later; name one, as in: PYTHON=python3.11 make setup"
        exit 1
    fi
    # Debian keeps the part of venv that installs pip in a package of its own. Without that
    # package, any other pip can fill the environment.
    if "$python" -c 'import ensurepip' 2>/dev/null; then
        "$python" -m venv .venv
    elif "$python" -m pip --version >/dev/null 2>&1; then
        "$python" -m venv --without-pip .venv
        "$python" -m pip --python .venv/bin/python install --quiet pip
    else
        say "$python has neither venv nor pip; install python3-venv and try again"
        exit 1
    fi
}

python_packages() {
    # The folder is part of the record, because an environment does not survive being moved.
    wanted=$(pwd -P && cksum requirements.lock pyproject.toml)
    if [ -x .venv/bin/hashsoc ] && [ -x .venv/bin/python ] &&
        [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
        return
    fi
    say "installing Python packages into .venv"
    .venv/bin/python -m pip --version >/dev/null 2>&1 || make_venv
    pip=".venv/bin/python -m pip --disable-pip-version-check --quiet"
    $pip install --requirement requirements.lock
    $pip install --no-deps --editable .
    echo "$wanted" >"$stamp"
    say "the command is .venv/bin/hashsoc"
}

system_packages
python_packages
