// Reads a recording: the lines are those that the example's two log scripts print.
import type { Recording } from "../../test/example/recording";

export interface Received {
	name: string;
	objects: string[];
	rpcs: string[];
	bytes: number;
}

export const linesOf = ({ scenes }: Recording) => scenes.flatMap((scene) => Array.from(scene.lines));

/** What reached each client over the whole run. */
export function summarise(recording: Recording): Received[] {
	return recording.players.map(({ name }) => {
		const own = linesOf(recording).filter((line) => line.peer === name);
		const matching = (pattern: RegExp) => [...new Set(own.flatMap((line) => line.text.match(pattern)?.[1] ?? []))];
		const bytes = recording.scenes.reduce((sum, scene) => sum + (scene.bytes[name] ?? 0), 0);
		return { name, objects: matching(/^sees (.+)/), rpcs: matching(/^gets (\S+)/), bytes };
	});
}
