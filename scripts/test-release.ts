// npm run test:release: runs what users get, which is the tarball, a git install, the model and the test place
import { buildArtifacts } from "./lib/artifacts";
import { listFiles } from "./lib/build";
import { buildInstalledGames } from "./lib/install";
import { main } from "./lib/process";
import { runSpecs } from "./lib/specs";

main(async () => {
	await buildArtifacts();
	await buildInstalledGames();
	await runSpecs(listFiles("test/release").filter((file) => file.endsWith(".spec.ts")));
});
