import { raiseUnknown } from "../core/errors";
import { Fields, strictMetatable } from "./value";

export const reflection = host.roblox.getReflectionDatabase();

const itemMetatable = strictMetatable("EnumItem", {
	IsA: (item: EnumItem, name: string) => tostring(item.EnumType) === name,
});
itemMetatable.__tostring = (item) => `Enum.${(item as EnumItem).EnumType}.${(item as EnumItem).Name}`;

function createEnum(name: string): Fields {
	const items: EnumItem[] = [];
	const metatable = strictMetatable("Enum", {
		GetEnumItems: () => table.clone(items),
		FromName: (_: Enum, itemName: string) => items.find((item) => item.Name === itemName),
		FromValue: (_: Enum, value: number) => items.find((item) => item.Value === value),
	});
	metatable.__tostring = () => name;
	const enumType: Fields = {};
	for (const [Name, Value] of (reflection.GetEnum(name) ?? raiseUnknown(name, "Enum")).Items) {
		const item = table.freeze(setmetatable({ Name, Value, EnumType: enumType }, itemMetatable as never));
		enumType[Name] = item;
		items.push(item as never);
	}
	items.sort((a, b) => a.Value < b.Value);
	return setmetatable(enumType, metatable as never);
}

/** The `Enum` global. */
export const Enums = setmetatable(
	{} as Fields,
	{
		datatype: "Enums",
		__index: (enums: Fields, name: string) => (enums[name] = createEnum(name)),
	} as never,
) as unknown as typeof Enum;

const filterType = Enums.RaycastFilterType;
const oldFilterType = { Whitelist: filterType.Include, Blacklist: filterType.Exclude };

/** The `Enum` global of an engine that still knows the old names of the filter types (Q13). */
export const EnumsWithOldNames = setmetatable(
	{ RaycastFilterType: setmetatable(oldFilterType, { __index: filterType as never }) },
	{ __index: Enums as never },
);

/** The item of an enum that `value` stands for: Roblox takes an item, its name or its number. */
export function toEnumItem(enumName: string, value: unknown): EnumItem | undefined {
	const items = ((Enums as unknown as Fields)[enumName] as Enum).GetEnumItems();
	return items.find((item) => item === value || item.Name === value || item.Value === value);
}
