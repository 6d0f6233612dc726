import { raise } from "../core/errors";
import { strictMetatable } from "./value";

interface Generator {
	/** The four words of an xorshift128 generator. Its sequence is not Roblox's. */
	readonly words: number[];
}

function nextWord({ words }: Generator): number {
	const [first, last] = [words[0] ^ (words[0] << 11), words[3]];
	[words[0], words[1], words[2]] = [words[1], words[2], last];
	return (words[3] = last ^ (last >>> 19) ^ first ^ (first >>> 8));
}

function nextNumber(generator: Generator, low = 0, high = 1): number {
	return low + (high - low) * ((nextWord(generator) + (nextWord(generator) >>> 12) / 2 ** 20) / 2 ** 32);
}

function nextInteger(generator: Generator, low: number, high: number): number {
	if (low > high) raise("invalid argument #2 to 'NextInteger' (interval is empty)");
	return low + math.floor(nextNumber(generator) * (high - low + 1));
}

const metatable: LuaMetatable<Generator> = strictMetatable("Random", {
	NextNumber: nextNumber,
	NextInteger: nextInteger,
	NextUnitVector: (generator: Generator) => {
		const [y, angle] = [nextNumber(generator, -1, 1), nextNumber(generator, 0, 2 * math.pi)];
		const radius = math.sqrt(1 - y * y);
		return vector.create(radius * math.cos(angle), y, radius * math.sin(angle));
	},
	Shuffle: (generator: Generator, list: unknown[]) => {
		for (const i of $range(list.size() - 1, 1, -1)) {
			const j = nextInteger(generator, 0, i);
			[list[i], list[j]] = [list[j], list[i]];
		}
	},
	Clone: ({ words }: Generator) => setmetatable({ words: table.clone(words) }, metatable),
}) as never;

/** `Random.new`. */
export function createRandom(seed = math.random(2 ** 30)): Random {
	const generator = { words: [math.floor(seed) % 2 ** 32, 362436069, 521288629, 88675123] };
	// Adding between rounds keeps neighbouring seeds from giving related sequences.
	for (const round of $range(0, 15)) generator.words[round % 4] = (nextWord(generator) * 69069 + round) % 2 ** 32;
	return setmetatable(generator, metatable) as never;
}
