import { headless } from "./headless";

// The root of the test plan.
export = () => {
	if (headless === undefined) return;
	const { closeWorlds } = import("./world").expect();

	afterEach(() => {
		const errors = closeWorlds().map(({ peer, message, trace }) => `[${peer}] ${message}\n${trace ?? ""}`);
		if (!errors.isEmpty()) error(`${errors.size()} unexpected error(s), first ${errors[0]}`, 0);
	});
};
