# The order matters: no Supervisor may see a version before its signed image can be pulled.
name: Release

on: workflow_dispatch

concurrency: release

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    if: github.ref_name == github.event.repository.default_branch
    uses: ./.github/workflows/test.yml

  assemble:
    needs: test
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ fromJSON(steps.release.outputs.plan).version }}
      apps: ${{ toJSON(fromJSON(steps.release.outputs.plan).apps) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - id: release
        name: Make the release commit
        run: |
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com"
          plan=$(script/release)
          echo "plan=$plan" >>"$GITHUB_OUTPUT"
          git bundle create "$RUNNER_TEMP/release.bundle" refs/heads/release "refs/tags/$(jq -r .tag <<<"$plan")"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: ${{ runner.temp }}/release.bundle

  build:
    needs: assemble
    strategy:
      matrix:
        app: ${{ fromJSON(needs.assemble.outputs.apps) }}
        arch:
          - { name: amd64, platform: linux/amd64, runner: ubuntu-24.04 }
          - { name: aarch64, platform: linux/arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.arch.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: image
        name: Build, and push with an SBOM and no tag
        uses: docker/build-push-action@v6
        with:
          context: ${{ matrix.app.context }}
          platforms: ${{ matrix.arch.platform }}
          build-args: |
            BUILD_VERSION=${{ needs.assemble.outputs.version }}
            BUILD_ARCH=${{ matrix.arch.name }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
          sbom: true
          provenance: mode=max
          outputs: type=image,name=${{ matrix.app.image }},push-by-digest=true,name-canonical=true,push=true
      - run: echo "$REFERENCE" >"$RUNNER_TEMP/$ARCH.ref"
        env:
          REFERENCE: ${{ matrix.app.image }}@${{ steps.image.outputs.digest }}
          ARCH: ${{ matrix.arch.name }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.app.folder }}-${{ matrix.arch.name }}
          path: ${{ runner.temp }}/*.ref

  publish:
    needs: [assemble, build]
    strategy:
      fail-fast: false
      matrix:
        app: ${{ fromJSON(needs.assemble.outputs.apps) }}
    runs-on: ubuntu-24.04
    permissions:
      packages: write
      id-token: write
    env:
      IMAGE: ${{ matrix.app.image }}
      VERSION: ${{ needs.assemble.outputs.version }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: ${{ matrix.app.folder }}-*
          merge-multiple: true
      - uses: sigstore/cosign-installer@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Refuse to move a published tag
        run: |
          if answer=$(docker buildx imagetools inspect "$IMAGE:$VERSION" 2>&1); then
            echo "::error::$IMAGE:$VERSION is already published. Raise the version."
            exit 1
          fi
          # Any other failure leaves open whether the tag exists.
          [[ $answer == *": not found"* ]] || { echo "$answer"; exit 1; }
      - name: Join the architectures, sign, then tag
        run: |
          candidate=$IMAGE:candidate-$GITHUB_RUN_ID
          docker buildx imagetools create --tag "$candidate" "$(<amd64.ref)" "$(<aarch64.ref)"
          digest=$(docker buildx imagetools inspect "$candidate" --format '{{json .Manifest}}' | jq -r .digest)
          cosign sign --yes --recursive "$IMAGE@$digest"
          docker buildx imagetools create --tag "$IMAGE:$VERSION" "$IMAGE@$digest"

  announce:
    needs: [assemble, publish]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      APPS: ${{ needs.assemble.outputs.apps }}
      VERSION: ${{ needs.assemble.outputs.version }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: release
      - uses: sigstore/cosign-installer@v3
      - name: Check that anyone can fetch and verify each image
        run: |
          jq -r '.[].image' <<<"$APPS" | while read -r image; do
            cosign verify "$image:$VERSION" --certificate-identity "$GITHUB_SERVER_URL/$GITHUB_WORKFLOW_REF" \
              --certificate-oidc-issuer https://token.actions.githubusercontent.com
          done
      - name: Move the version
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git fetch release.bundle 'refs/*:refs/*'
          git push --atomic origin refs/heads/release "refs/tags/v$VERSION"
          awk -v heading="## $VERSION" '/^## / { within = $0 == heading; next } within' ./*_app/CHANGELOG.md |
            gh release create "v$VERSION" --verify-tag --title "$VERSION" --notes-file -
