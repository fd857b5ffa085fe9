# A base image for the container and Kubernetes executors. Add your project's toolchain in an image built on it.
#
#   podman build --tag signalbox-base --file Containerfile .
FROM docker.io/library/node:22-bookworm-slim

RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates curl git procps ripgrep \
  && rm -rf /var/lib/apt/lists/*

# The agents to install, as npm packages.
ARG AGENTS="@anthropic-ai/claude-code"
RUN npm install --global $AGENTS && npm cache clean --force

# By number, so that a cluster can tell that it is not root.
USER 1000:1000
ENV HOME=/home/node
WORKDIR /home/node
