import { execFileSync } from 'node:child_process';

/** Tests run the built product, so it must not be older than the source. */
export default function build() {
  execFileSync(process.execPath, ['scripts/build.mjs', 'node'], { stdio: 'inherit' });
}
