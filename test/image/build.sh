# shellcheck shell=bash
# Builds images with neither a Docker engine nor a container registry.
BASE=localhost/stand-in-base

buildah() { command buildah --root "$CACHE/storage" --runroot "$CACHE/run" --storage-driver overlay "$@"; }

# step LABEL COMMAND...: shows the command's output only if it fails.
step() {
  local label=$1 started=$SECONDS status
  shift
  printf '%s ... ' "$label"
  # Not under `if`, where a function would run on past a failure.
  ("$@") &>"$CACHE/step.log" &
  wait $! && status=0 || status=$?
  ((status == 0)) || { echo failed && tail -n 30 "$CACHE/step.log" && exit 1; }
  echo "done ($((SECONDS - started)) s)"
}

# cached FUNCTION LABEL: runs the function again only when its text has changed.
cached() {
  local stamp=$CACHE/$1.stamp current
  current=$(declare -f "$1" | sha256sum)
  [[ -f $stamp && $(<"$stamp") == "$current" ]] && return
  rm -f "$stamp"
  step "$2" "$1"
  echo "$current" >"$stamp"
}

# conda_into ROOT SPEC...: installs programs in ROOT/usr/local.
conda_into() {
  rm -rf "$1/usr/local"
  micromamba create --yes --quiet --always-copy --root-prefix "$CODEX_BRIDGE_TOOLS/mamba" --prefix "$1/usr/local" \
    --relocate-prefix /usr/local --channel conda-forge --override-channels "${@:2}"
  rm -rf "$1"/usr/local/{include,share/man,share/doc,lib/*.a}
}

# Stands in for both of the Dockerfile's bases: Debian, with Node and Python in /usr/local.
make_base() {
  local container root
  container=$(buildah from scratch)
  root=$(buildah mount "$container")
  mmdebstrap --variant=apt --include=ca-certificates,netbase,tzdata \
    --dpkgopt='path-exclude=/usr/share/'{man,locale}'/*' trixie - | tar -x -C "$root" --exclude='./dev/*'
  conda_into "$root" nodejs=24 python=3.14 pip
  echo "The published base has Node's licence here." >"$root/usr/local/LICENSE"
  # Without /proc, as in the sandbox, these builds find their libraries only through the loader's cache.
  chroot "$root" ldconfig
  # npm and pip trust what this machine trusts.
  cp /etc/ssl/certs/ca-certificates.crt "$root/etc/builder-ca.crt"
  buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    --env={NODE_EXTRA_CA_CERTS,PIP_CERT}=/etc/builder-ca.crt "$container"
  buildah commit --rm --format docker "$container" "$BASE"
}

provide_base() { cached make_base "Making the base image"; }

# The image as a disk and its configuration as JSON. The guest mounts the disk, as `docker load` would take minutes.
export_image() {
  local container root
  container=$(buildah from --pull-never "localhost/$1")
  root=$(buildah mount "$container")
  rm -f "$CACHE/$1.img"
  mke2fs -q -t ext4 -O ^has_journal -L "$1" -d "$root" "$CACHE/$1.img" 4G
  buildah rm "$container"
}

# build_stage STAGE CONTEXT TAG [OPTION...]
build_stage() {
  buildah bud --isolation chroot --pull-never --format docker --layers --jobs 3 --target "$1" --tag "localhost/$3" \
    --build-arg NODE_IMAGE="$BASE" --build-arg PYTHON_IMAGE="$BASE" \
    --build-arg BUILD_ARCH=amd64 --build-arg BUILD_VERSION=test "${@:4}" "$2"
}

# copy_from IMAGE PATH ROOT
copy_from() {
  local container
  container=$(buildah from --pull-never "localhost/$1")
  cp -a "$(buildah mount "$container")$2" "$3$2"
  buildah rm "$container"
}

# build_image STAGE CONTEXT: builds a stage of the Dockerfile, and makes it an image of that name in the guest.
build_image() {
  step "Building the $1 image" build_stage "$1" "$2" "$1"
  buildah inspect --type image "localhost/$1" >"$JOB/$1.image.json"
  cmp -s "$JOB/$1.image.json" "$CACHE/$1.exported" && return
  rm -f "$CACHE/$1.exported"
  step "Writing it to a disk" export_image "$1"
  cp "$JOB/$1.image.json" "$CACHE/$1.exported"
}
