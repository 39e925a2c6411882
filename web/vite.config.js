import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let a static copy live under any path.
  base: "./",
  build: {
    outDir: "../src/wiki_attention/dashboard/static",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "licenses.txt" },
  },
});
