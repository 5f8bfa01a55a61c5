# Shared by the other scripts: installs what is missing, and says so first.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
uv=$root/.tools/uv/bin/uv
missing=()
export UV_COMPILE_BYTECODE=1 # or the first runs, and in a read-only place all, would be slow

# need PACKAGE COMMAND...: the Debian package is missing if the command fails.
need() {
    "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

install_missing() {
    need python3-venv python3 -c "import ensurepip"
    [ -n "${OPENREFINE_HOME:-}" ] || need openrefine command -v openrefine
    [ ${#missing[@]} -gt 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Missing: ${missing[*]}. Install them; for OpenRefine, set OPENREFINE_HOME." >&2
        exit 2
    fi
    echo "Installing with apt-get: ${missing[*]}" >&2
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" apt-get install -y -qq "${missing[@]}" >&2
}

# environment FOLDER PYTHON ARGUMENT...: a virtual environment with this checkout installed.
environment() {
    echo "Installing Python packages into $1" >&2
    if [ ! -x "$uv" ]; then
        python3 -m venv "$root/.tools/uv"
        "$root/.tools/uv/bin/pip" install -q uv
    fi
    [ -x "$1/bin/python" ] || "$uv" venv -q --python "$2" "$1"
    (cd "$root" && "$uv" pip install -q --python "$1/bin/python" -c requirements.lock -e . "${@:3}")
}
