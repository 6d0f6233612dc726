import { server } from "./network";

server.instantiate("Fountain", { cframe: new CFrame(-64, 2, 16), areas: ["town"] });
