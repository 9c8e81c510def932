# The App's image. docs/code/image.md says what is in it and how it is tested.
ARG NODE_IMAGE=docker.io/library/node:24.16.0-trixie-slim
ARG PYTHON_IMAGE=docker.io/library/python:3.14.8-slim-trixie

FROM ${NODE_IMAGE} AS node

FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS packages
WORKDIR /src
COPY package.json package-lock.json ./

FROM packages AS codex
ARG TARGETARCH
RUN --mount=type=cache,target=/root/.npm \
    npm ci --omit=dev --ignore-scripts --cpu="$(echo "$TARGETARCH" | sed s/amd64/x64/)" \
    && cd node_modules/@openai/codex-linux-*/vendor/*/ \
    && mkdir -p /opt/codex/codex-resources \
    && mv bin codex-package.json codex-path /opt/codex/ \
    && mv codex-resources/bwrap /opt/codex/codex-resources/ \
    && rm -r /src/node_modules

FROM packages AS bundle
RUN --mount=type=cache,target=/root/.npm npm ci --ignore-scripts
COPY . .
# A staged folder that was copied over Samba may have lost its execute bits.
RUN bash script/build bridge \
    && mkdir /opt/codex-bridge \
    && cp -r dist package.json /opt/codex-bridge/ \
    && chmod -R a+rX /opt/codex-bridge

FROM ${PYTHON_IMAGE} AS mcp-packages
COPY script/build_mcp_packages.py codex_bridge_app/mcp-packages /src/
RUN python3 /src/build_mcp_packages.py /src /opt/mcp-packages

# Layers go from the steadiest to the Bridge's own, so that an update downloads little.
FROM ${PYTHON_IMAGE} AS app
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap git jq libstdc++6 passwd \
    && rm -r /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --no-create-home --home-dir /nonexistent --shell /bin/bash codex \
    && find /usr -xdev -type f -perm /6000 -exec chmod ug-s {} +
COPY codex_bridge_app/python-tools.lock /usr/local/share/
# Commands cannot write bytecode beside the library, and would otherwise compile it at every start.
RUN python3 -m pip install --no-cache-dir --only-binary :all: --require-hashes -r /usr/local/share/python-tools.lock \
    && python3 -m pip uninstall --yes pip \
    && python3 -m compileall -q -x '/(site-packages|test|idlelib)/' /usr/local/lib/python3.14
# Debian pulls in Mesa's drivers and their compiler, which a browser without graphics never loads.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium-headless-shell fonts-liberation \
    && rm -rf /var/lib/apt/lists/* /usr/lib/*/dri /usr/lib/*/libgallium* /usr/lib/*/libLLVM* /usr/lib/*/libz3* \
    && find /usr -xdev -type f -perm /6000 -exec chmod ug-s {} + \
    && install -D /usr/bin/bwrap /usr/libexec/codex-bridge/bwrap-browser
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/LICENSE /usr/local/share/doc/node/
COPY --from=mcp-packages /opt/mcp-packages /opt/mcp-packages
COPY --from=codex /opt/codex /opt/codex
COPY --from=bundle /opt/codex-bridge /opt/codex-bridge
RUN printf '#!/bin/sh\nexec node /opt/codex-bridge/dist/codex-bridge.js "$@"\n' >/usr/local/bin/codex-bridge \
    && chmod 755 /usr/local/bin/codex-bridge \
    && install -D /usr/bin/bwrap /usr/libexec/codex-bridge/bwrap-stdio \
    && codex-bridge prepare-image

ARG BUILD_VERSION
ARG BUILD_ARCH
LABEL io.hass.type=app io.hass.version=${BUILD_VERSION} io.hass.arch=${BUILD_ARCH}
# Bash asks, because starting Node twice a minute is felt on a Raspberry Pi.
HEALTHCHECK --interval=30s --timeout=10s --start-period=2m \
    CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/8766 && printf 'GET /live HTTP/1.0\\r\\nHost: 127.0.0.1\\r\\n\\r\\n' >&3 && read -r _ status _ <&3 && [[ $status == 2?? ]]"]
ENTRYPOINT ["node", "/opt/codex-bridge/dist/codex-bridge.js", "app"]
CMD []
