// The values of a column that seem to be one thing, as a dense list.
import { box, button, counted, element, number, quiet } from "../dom.js";
import { moreButton } from "../finding.js";
import { stop } from "../keys.js";
import { reused, withChildren } from "../redrawing.js";
import { opening, shownText, wholeText } from "../text.js";
import { filterBar, nameField, openDialog, searchField, showWithin, tickBox } from "./controls.js";
import { place, refine, showRows } from "./place.js";
import { ask, decide } from "./server.js";

const MORE_CLUSTERS = 300;
const FOUND_VALUES = 30;
const mergerOf = new WeakMap();

function memberView(column, { value, rows, isTicked }, name, onchange) {
  const [input, label] = tickBox(shownText(value), { checked: isTicked, onchange });
  const show = () => showRows({ by: "Holding", column, values: [value] }, `${column}: ${value}`);
  const view = box(
    "member",
    label,
    button(number(rows), show, {
      className: "link",
      ariaLabel: `Show the ${counted(rows, "row")} of ${opening(value)}`,
    }),
    button("Use", () => name.offer(value), {
      className: "link use",
      ariaLabel: `Use the name ${opening(value)}`,
    }),
  );
  return { value, input, view, wasTicked: isTicked };
}

/** Any value can be added, and brings its own cluster along. */
function openAdding(column, cluster) {
  const found = box("found");
  const add = async (value) => {
    dialog.close();
    if (!(await decide("Join", { column, values: [cluster.members[0].value, value] }))) return;
    const hasIt = (view) => mergerOf.get(view)().values.includes(value);
    [...document.querySelectorAll(".cluster")].find(hasIt)?.focus();
  };
  const oninput = () =>
    showWithin(found, async () => {
      const { values } = await ask("Values", { column, search: field.value, most: FOUND_VALUES });
      const others = values.filter(
        ({ value }) => !cluster.members.some((one) => one.value === value),
      );
      const label = ({ value, rows }) =>
        element("span", {}, wholeText(opening(value)), element("small", {}, ` ${number(rows)}`));
      const views = others.map((one) => button(label(one), () => add(one.value)));
      return views.length ? views : [quiet("No other value matches.")];
    });
  const field = element("input", { type: "search", ariaLabel: "Find a value to add", oninput });
  const dialog = openDialog(`Add to ${opening(cluster.name)}`, field, found);
}

function clusterView(column, cluster) {
  const valuesOf = (test) => members.filter(test).map(({ value }) => value);
  const merger = () => ({
    values: valuesOf(({ input }) => input.checked),
    name: name.text(),
    left: valuesOf(({ input, wasTicked }) => wasTicked && !input.checked),
  });
  const merge = () => decide("Merge", { column, mergers: [merger()] });
  const regroup = (groups) => decide("Regroup", { column, groups });
  const keepApart = () => regroup(members.map(({ value }) => [value]));
  const sides = () => [true, false].map((is) => valuesOf(({ input }) => input.checked === is));
  const split = button("Split", () => regroup(sides()), {
    title: "Make one group of the ticked values, and one of the others",
  });
  const showSplit = () => (split.hidden = sides().some((side) => !side.length));
  const name = nameField(`The name for ${opening(cluster.name)}`, cluster.name, merge);
  const members = cluster.members.map((member) => memberView(column, member, name, showSplit));
  showSplit();
  const view = stop(
    "cluster",
    opening(cluster.name),
    { accept: merge, reject: keepApart, edit: () => name.field.select() },
    box("members", ...members.map((member) => member.view)),
    name.field,
    box(
      "choices",
      split,
      button(members.length > 1 ? "Merge" : "Change", merge, { className: "accept" }),
      button(members.length > 1 ? "Keep apart" : "Keep", keepApart, { className: "reject" }),
      button("Add…", () => openAdding(column, cluster)),
    ),
  );
  mergerOf.set(view, merger);
  return view;
}

/** Its button merges just what the list shows, as it is ticked and named. */
function sectionView(column, title, clusters, count) {
  if (!clusters.length) return null;
  const views = clusters.map((one) => reused([column, one], () => clusterView(column, one)));
  const mergeAll = () => {
    const mergers = views.map((view) => mergerOf.get(view)()).filter(({ values }) => values.length);
    decide("Merge", { column, mergers });
  };
  const label = `Merge ${clusters.length < count ? "these" : "all"} ${number(clusters.length)}`;
  const heading = stop(
    "heading",
    title,
    { accept: mergeAll },
    element("h3", {}, `${title} (${number(count)})`),
    clusters.length > 1 && button(label, mergeAll, { className: "accept" }),
  );
  const section = reused(title, () => element("section", { className: "card", ariaLabel: title }));
  return withChildren(section, [heading, ...views]);
}

export async function loadClusters(column) {
  const { search, most } = place;
  const { count, sure, clusters } = await ask("Clusters", { column, search, most });
  const parts = Object.groupBy(clusters, ({ isSure }) => isSure);
  const showMore = () => refine({ most: clusters.length + MORE_CLUSTERS });
  return () => [
    filterBar(() => [searchField("Search the groups")]),
    !count && quiet("No values seem to be the same. Under All values you can merge any."),
    sectionView(column, "Surely the same", parts.true ?? [], sure),
    sectionView(column, "Perhaps the same", parts.false ?? [], count - sure),
    moreButton(count - clusters.length, "group", showMore, MORE_CLUSTERS),
  ];
}
