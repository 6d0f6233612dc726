// The driver of `npm start`. Its argument is the file to write the recording to.
import { HttpService } from "@rbxts/services";
import { headless } from "../support/headless";
import { recordTour } from "./record";
import { EXAMPLE } from "./tour";

const { args, createWorld, readBlueprints, writeFile } = headless!;
const place = readBlueprints(EXAMPLE);
writeFile(args[0], HttpService.JSONEncode(recordTour((options) => createWorld({ place, ...options }))));
