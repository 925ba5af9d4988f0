// The pages' libraries, which the build puts in vendor/. Those without exports set a global.
declare module "vendor/*";
declare const d3: any;
declare const Plot: any;
