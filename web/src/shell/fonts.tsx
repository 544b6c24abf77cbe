// Chromium stands still while it asks its main process about each new size of a font. That takes long when the process
// is busy with thousands of dropped files, so the sizes of the first results are asked for beforehand.
import { render } from "preact";
import { FindingCard } from "../report/FindingCard";
import { inTurn } from "../state/tasks";
import { CommandLine } from "./Copy";

const TEXT = "a `a`";
const COST = { share: 1, measure: TEXT, amount: TEXT, basis: TEXT };
const FINDING = { ...COST, kind: "problem", text: TEXT, next: TEXT, evidence: TEXT, effect: 1, cost: COST };

const SPECIMENS = [
  <ol key="finding" class="findings">
    <FindingCard finding={FINDING} view="" />
  </ol>,
  <CommandLine key="command" command={TEXT} />,
  <div key="titles" class="overview">
    <header class="page-title">
      <h1>a</h1>
    </header>
    <h2 class="caption">a</h2>
    <section class="card">
      <header>
        <h2>a</h2>
      </header>
      <p class="chart-note">a</p>
    </section>
  </div>,
];

export function loadFonts(): void {
  for (const specimen of SPECIMENS) {
    inTurn(() => {
      const box = document.body.appendChild(document.createElement("div"));
      render(specimen, box);
      box.getBoundingClientRect();
      render(null, box);
      box.remove();
    });
  }
}
