# shellcheck shell=bash
# Finds each tool that ./dev needs, and installs it if it is missing.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/ratelab
# Build tools go beside cargo, so that a plain `trunk serve` finds them too.
cargo_bin=${CARGO_HOME:-$HOME/.cargo}/bin
export PATH="$cargo_bin:$cache/node/bin:$cache/browsers/bin:$PATH:/usr/sbin"
export MKDOCS=$cache/mkdocs/bin/mkdocs
mkdocs_material=9.8.4
# Another version gives other downloads, whose sizes are tested. Trunk.toml names it too.
binaryen=121

have() { command -v "$1" >/dev/null; }
installing() { echo "Installing $1" >&2; }
give_up() { echo "Please install $1, then run this again." >&2; exit 1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Installs a package under its Debian name or its Homebrew name.
system_install() {
  installing "$1 with the system's package manager"
  if have apt-get; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$1" >/dev/null
  elif have brew; then
    brew install "$2"
  else
    give_up "$1"
  fi
}

# Tests start servers of their own, so the one that Debian starts on installing is turned off.
need_server() {
  have "$1" && return
  system_install "$2" "$3"
  [ ! -d /run/systemd/system ] || as_root systemctl disable --now --quiet "$1"
}

# Installs a program from a prebuilt package where one is at hand, or else compiles its crate.
install_program() {
  local program=$1
  if have micromamba; then
    from_conda "$program" "$program"
  elif have brew; then
    installing "$program with Homebrew"
    brew install "$program"
  else
    installing "$program with cargo, which takes some minutes"
    cargo install --locked "$program"
  fi
  hash -r
}

from_conda() {
  local program=$1 package=$2
  installing "$program from conda-forge"
  micromamba create -q -y -p "$cache/$program" -c conda-forge "$package" >/dev/null
  mkdir -p "$cargo_bin" && ln -sf "$cache/$program/bin/$program" "$cargo_bin/"
  hash -r
}

need_site_tools() {
  have cargo || give_up "Rust"
  if [ ! -d "$(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown" ]; then
    installing "Rust's wasm32 target"
    rustup target add wasm32-unknown-unknown
  fi
  have trunk || install_program trunk
  # Where this finds no such version, Trunk downloads it.
  if have micromamba && [ "$(wasm-opt --version 2>/dev/null | awk '{ print $3 }')" != "$binaryen" ]; then
    from_conda wasm-opt "binaryen=$binaryen"
  fi
  local wanted
  wanted=$(awk -F'"' '$0 == "name = \"wasm-bindgen\"" { getline; print $2 }' Cargo.lock)
  if ! have wasm-bindgen || [ "$(wasm-bindgen --version | awk '{ print $2 }')" != "$wanted" ]; then
    installing "wasm-bindgen $wanted with cargo, which takes about two minutes"
    cargo install --debug --locked --force wasm-bindgen-cli --bin wasm-bindgen --version "$wanted"
  fi
}

has_node() { have npm && [ "$(node -p 'parseInt(process.versions.node)')" -ge 26 ]; }

# The systems' own packages are too old.
download_node() {
  installing "Node.js from nodejs.org"
  local releases=https://nodejs.org/dist/latest-v26.x platform file
  platform=$(uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64/x64/; s/aarch64/arm64/')
  file=$(curl -fsSL "$releases/SHASUMS256.txt" | grep -o "node-v.*-$platform\.tar\.gz") || give_up "Node.js 26 or later"
  rm -rf "$cache/node" && mkdir -p "$cache/node"
  curl -fsSL "$releases/$file" | tar -xz --strip-components 1 -C "$cache/node"
}

need_node() {
  has_node && return
  if have micromamba; then
    installing "Node.js from conda-forge"
    micromamba create -q -y -p "$cache/node" -c conda-forge "nodejs>=26" >/dev/null
  else
    download_node
  fi
  hash -r
  has_node || give_up "Node.js 26 or later"
}

need_packages() {
  need_node
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    installing "the npm packages"
    npm ci --no-audit --no-fund --loglevel error
  fi
}

is_ubuntu() { grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; }

# Ubuntu's own browsers are snaps, which can't read the tests' files, so it gets their makers' builds.
download_browser() {
  local browser=$1 program=$2 path
  installing "$browser from its maker"
  path=$(npx browsers install "$browser@stable" --path "$cache/browsers" --format '{{path}}')
  mkdir -p "$cache/browsers/bin" && ln -sf "$path" "$cache/browsers/bin/$program"
  as_root env "PATH=$PATH" npx playwright install-deps "${program%-esr}"
}

# Takes the browser's name in the tests, at its maker, in Debian and in Homebrew.
need_one_browser() {
  if is_ubuntu; then
    [ -x "$cache/browsers/bin/$3" ] || download_browser "$2" "$3"
  else
    node tests/support/has-browser.mjs "$1" || system_install "$3" "$4"
  fi
}

need_browser() {
  need_packages
  need_one_browser chromium chrome chromium google-chrome
}

need_test_tools() {
  need_browser
  need_one_browser firefox firefox firefox-esr firefox
  need_server redis-server redis-server redis
  need_server nginx nginx-light nginx
  local component
  for component in fmt:rustfmt clippy:clippy; do
    if ! cargo "${component%:*}" --version >/dev/null 2>&1; then
      installing "${component#*:}"
      rustup component add "${component#*:}"
    fi
  done
  need_python_packages mkdocs "$mkdocs_material" "mkdocs-material==$mkdocs_material" "mkdocs<2"
}

# Installs packages in a virtual environment, unless it has this version already.
need_python_packages() {
  local name=$1 version=$2
  if [ ! -f "$cache/$name/$version" ]; then
    python3 -c 'import ensurepip' 2>/dev/null || system_install python3-venv python
    installing "$3"
    python3 -m venv --clear "$cache/$name"
    "$cache/$name/bin/pip" install --quiet --disable-pip-version-check "${@:3}"
    touch "$cache/$name/$version"
  fi
}

need_simpy() {
  export SIMPY_PYTHON=$cache/simpy/bin/python
  need_python_packages simpy 4.1.2 simpy==4.1.2
}
