// Runs a SCIP indexer for TypeScript on every project of a repo whose dependencies are not installed.
// It changes the repo, so run it in a copy.
//
// Usage: node typescript_key.mjs INDEXER ARGUMENT...
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

const [indexer, ...indexerArguments] = process.argv.slice(2);
const ts = createRequire(fs.realpathSync(indexer))("typescript");

const SOURCE = /\.[cm]?[jt]sx?$/;
const BUILT = /^(?:\.\/)?(?:dist|build|lib|out)\/(?:(?:esm?|cjs|types|src)\/)?(.*?)(?:\.d)?\.[cm]?[jt]s$/;
const MISSING_FILE = [5083, 6053];
// In place of the settings that a package which is not installed would have given.
const LENIENT = { module: "esnext", moduleResolution: "bundler", target: "esnext", jsx: "preserve", allowJs: true };

const files = fs
  .readdirSync(".", { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => path.relative(".", path.join(entry.parentPath ?? entry.path, entry.name)))
  .filter((file) => !/(?:^|\/)(?:node_modules|\.[^/]+)\//.test(file))
  .sort((a, b) => a.split("/").length - b.split("/").length || (a < b ? -1 : 1))
  .map((file) => path.resolve(file));
const named = (pattern) => files.filter((file) => pattern.test(path.basename(file)));
const read = (file) => ts.readConfigFile(file, ts.sys.readFile).config ?? {};
const parse = (file, config) => ts.parseJsonConfigFileContent(config, ts.sys, path.dirname(file), undefined, file);

function write(file, value) {
  fs.rmSync(file, { force: true });
  fs.writeFileSync(file, JSON.stringify(value));
  return file;
}

/** An entry point that only a build would make is replaced by its source. */
function unbuilt(folder, entry) {
  if (entry && typeof entry === "object" && !Array.isArray(entry)) {
    return Object.fromEntries(Object.entries(entry).map(([key, value]) => [key, unbuilt(folder, value)]));
  }
  const stem = typeof entry === "string" && !fs.existsSync(path.join(folder, entry)) && BUILT.exec(entry)?.[1];
  const sources = stem ? [".ts", ".tsx", ".js"].map((suffix) => `./src/${stem}${suffix}`) : [];
  return sources.find((source) => source.includes("*") || fs.existsSync(path.join(folder, source))) ?? entry;
}

/** As a package manager links the packages of a workspace. */
function linkPackages() {
  for (const file of named(/^package\.json$/)) {
    const manifest = read(file);
    const link = path.resolve("node_modules", String(manifest.name));
    if (/^(?:@[\w.-]+\/)?\w[\w.-]*$/.test(manifest.name ?? "") && !fs.lstatSync(link, { throwIfNoEntry: false })) {
      write(file, unbuilt(path.dirname(file), manifest));
      fs.mkdirSync(path.dirname(link), { recursive: true });
      fs.symlinkSync(path.dirname(file), link);
    }
  }
}

/** The indexer skips a project whose settings have any error: a missing base, or a newer option. */
function repair(file, lenient) {
  const config = read(file);
  const isMissing = (base) =>
    parse(file, { extends: base, files: [file] }).errors.some(
      (error) => MISSING_FILE.includes(error.code) && !error.file,
    );
  const isKnown = ([name, value]) => !ts.convertCompilerOptionsFromJson({ [name]: value }, ".").errors.length;
  write(file, {
    ...config,
    extends: [config.extends ?? []].flat().map((base) => (isMissing(base) ? lenient : base)),
    compilerOptions: Object.fromEntries(Object.entries(config.compilerOptions ?? {}).filter(isKnown)),
  });
}

/** Gives each source file to one project: the innermost that lists it, or else one for all the rest. */
function projects(configs, lenient) {
  const left = new Set(named(SOURCE));
  const made = [];
  function add(base, listed) {
    const own = listed.filter((file) => left.delete(file));
    if (own.length) {
      const ambient = listed.filter((file) => file.endsWith(".d.ts"));
      const compilerOptions = path.basename(base).startsWith("jsconfig") ? { allowJs: true } : {};
      const project = { extends: base, compilerOptions, files: [...new Set([...own, ...ambient])], include: [] };
      made.push(write(path.join(path.dirname(base), `tsconfig.key-${made.length}.json`), project));
    }
  }
  for (const file of configs.toReversed()) {
    const { fileNames, errors } = parse(file, read(file));
    add(file, errors.length ? [] : fileNames);
  }
  add(lenient, [...left]);
  return made;
}

linkPackages();
const lenient = write(path.resolve("tsconfig.key.json"), { compilerOptions: LENIENT });
const configs = named(/^[jt]sconfig.*\.json$/);
configs.forEach((file) => repair(file, lenient));
const done = spawnSync(indexer, [...indexerArguments, ...projects(configs, lenient)], { stdio: "inherit" });
process.exitCode = done.status ?? 1;
