import { show } from "@rbxts/zonecast/out/support/errors";

export = () => {
	it("names a running script by its full name", () => {
		expect(debug.info(1, "s")[0]).to.equal(script.GetFullName());
	});

	it("runs the files that the package ships", () => {
		expect(debug.info(show, "s")[0]).to.equal(
			"ReplicatedStorage.rbxts_include.node_modules.@rbxts.zonecast.out.support.errors",
		);
	});
};
