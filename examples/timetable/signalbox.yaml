check: node check.mjs
dev: node server.mjs
