/** Words and the short forms that programmers write for them, which neither a stemmer nor a general model knows. */
const GROUPS = `application app, argument arg, asynchronous async, attribute attr, authentication auth, benchmark bench,
binary bin, buffer buf, certificate cert, command cmd, configuration config cfg, connection conn, context ctx,
credential cred, database db, dependency dep, destination dest dst, development dev, directory dir folder,
documentation doc, environment env, executable exe, function func fn, image img, implementation impl, index idx,
information info, initialize initialise init, javascript js, kubernetes k8s, library lib, maximum max, memory ram,
message msg, minimum min, number num, package pkg, parameter param, password passwd, performance perf, postgresql postgres,
production prod, property prop, reference ref, regexp regex, repository repo, request req, response resp, source src,
specification spec, statistics stats, temporary temp tmp, transaction txn, typescript ts, utility util, variable var`;

/** The other words of this one's group, which is looked for in the singular too. */
export function listShortForms(word: string): string[] {
  for (const form of [word, word.replace(/ies$/, "y").replace(/s$/, "")]) {
    const group = GROUPS.includes(form) && GROUPS.split(/,\s/).find((words) => ` ${words} `.includes(` ${form} `));
    if (group) return group.split(" ").filter((other) => other !== form);
  }
  return [];
}
