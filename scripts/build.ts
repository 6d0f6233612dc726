// npm run build
import { buildArtifacts } from "./lib/artifacts";
import { main } from "./lib/process";

main(async () => {
	for (const file of await buildArtifacts()) console.log(`Built ${file}`);
});
