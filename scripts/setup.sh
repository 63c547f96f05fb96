# Sourced by the other scripts: makes conda environments outside the checkout, and builds.
# Every message goes to stderr, since stdout belongs to detect's results.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
cache=${DETECT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/detect}

say() { printf 'detect: %s\n' "$*" >&2; }
fail() { say "$*"; exit 1; }

fetch_micromamba() {
  local version=2.9.0-0 platform checksum file=$cache/bin/micromamba
  case "$(uname -sm)" in
    "Linux x86_64") platform=linux-64 checksum=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
    *) fail "install micromamba, mamba or conda first: none is fetched for $(uname -sm)" ;;
  esac
  say "fetching micromamba $version"
  mkdir -p "$cache/bin"
  curl -fsSL --retry 2 -o "$file.part" \
    "https://github.com/mamba-org/micromamba-releases/releases/download/$version/micromamba-$platform" ||
    fail "could not download micromamba; install micromamba, mamba or conda and run this again"
  echo "$checksum  $file.part" | sha256sum --check --status ||
    fail "the downloaded micromamba has the wrong checksum; run this again"
  chmod +x "$file.part" && mv "$file.part" "$file"
}

find_conda() {
  local tool
  for tool in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}" "$cache/bin/micromamba"; do
    command -v "$tool" && return
  done
  fetch_micromamba && echo "$cache/bin/micromamba"
}

# Prints cuda if the NVIDIA driver can run conda-forge's CUDA build of libtorch, or else cpu.
libtorch_build() {
  case ${DETECT_LIBTORCH:-} in
    cpu | cuda) echo "$DETECT_LIBTORCH" ;;
    "") [[ $(nvidia-smi 2>/dev/null) =~ CUDA\ Version:\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12)) && echo cuda || echo cpu ;;
    *) fail "DETECT_LIBTORCH must be cpu or cuda" ;;
  esac
}

# Prints the folder of the environment that file $1 describes, making it first if needed.
# The folder is named by the file's packages, so checkouts of different ages do not disturb each other.
environment() {
  local prefix conda packages libtorch
  libtorch=$(libtorch_build) || exit
  mapfile -t packages < <(sed -n '/^dependencies:/,$ s/^  - //p' "$1" | sed "/^libtorch /s/ cpu\*/ $libtorch*/")
  # A cluster's login node may have no GPU, and must still build for those that do.
  [ "${DETECT_LIBTORCH:-}" != cuda ] || nvidia-smi &>/dev/null || export CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-12.9}
  prefix=$cache/env-$(printf '%s\n' "${packages[@]}" | sha256sum | cut -c1-12)
  mkdir -p "$cache" || fail "cannot write to $cache; set DETECT_CACHE to another folder"
  (
    flock 9
    [ -e "$prefix/.complete" ] && exit
    conda=$(find_conda) || exit
    say "installing the packages of ${1#"$root"/} into $prefix (once; a few minutes)"
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "${packages[@]}" </dev/null >&2 || fail "could not install the packages; check the network and run this again"
    touch "$prefix/.complete"
  ) 9>"$prefix.lock" && echo "$prefix"
}

# Builds the given CMake targets in build/, and sets $prefix to the environment.
build() {
  prefix=$(environment "$root/environment.yml") || exit
  mkdir -p "$root/build"
  (
    flock 9
    export PATH=$prefix/bin:$PATH CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root
    unset CXXFLAGS CPPFLAGS LDFLAGS # They belong to whatever environment the caller has active.
    log=$root/build/build.log
    [ -t 2 ] && progress=/dev/stderr || progress=/dev/null
    say "building (a few minutes the first time)"
    {
      grep -qsx "CMAKE_PREFIX_PATH:PATH=$prefix" "$root/build/CMakeCache.txt" && [ -e "$root/build/build.ninja" ] ||
        cmake --fresh -S "$root" -B "$root/build" -G Ninja -DCMAKE_PREFIX_PATH:PATH="$prefix" \
          -DCMAKE_CXX_COMPILER="$prefix/bin/c++" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
    } >"$log" 2>&1 </dev/null &&
      cmake --build "$root/build" --parallel "$(build_jobs)" --target "$@" 2>&1 </dev/null | tee -a "$log" >"$progress" ||
      { tail -n 60 "$log" >&2; fail "the build failed; the whole log is $log"; }
  ) 9>"$root/build/.lock" || exit
}

# A file that includes libtorch takes about 1.5 GB to compile.
build_jobs() {
  awk -v cores="$(nproc)" '/MemTotal/ { n = int($2 / 2000000); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo
}
