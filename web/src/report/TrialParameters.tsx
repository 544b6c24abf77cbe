// The parameters of a set of trials, editable. An edit is a --parameters setting, and the files are read again.
import { useState } from "preact/hooks";
import type { Table } from "../bridge/view";
import type { Result } from "../state/document";
import type { Workspace } from "../state/workspace";
import { alignment } from "./DataGrid";
import { CsvButton } from "./TableCard";

const PREFIX = "parameter.";

export function TrialParameters({ workspace, result, table }: { workspace: Workspace; result: Result; table: Table }) {
  // Names that were added or edited here stay on show while they have no values.
  const [kept, setKept] = useState<string[]>([]);
  const facts = table.columns.filter(({ name }) => !name.startsWith(PREFIX));
  const found = table.columns.filter((column) => !facts.includes(column)).map(({ name }) => name.slice(PREFIX.length));
  const keys = [...new Set([...found, ...kept])].sort();
  const position = (name: string) => table.columns.findIndex((column) => column.name === name);
  const settings = (workspace.readOptions.parameters ?? "").split(";").filter(Boolean);
  const cellOf = (key: string, trial: number) => `${key}@${trial + 1}=`;
  const edited = (cell: string) => settings.find((setting) => setting.startsWith(cell))?.slice(cell.length);

  const edit = (key: string, trial: number, field: HTMLInputElement) => {
    if (!field.reportValidity()) return;
    const cell = cellOf(key, trial);
    const others = settings.filter((setting) => !setting.startsWith(cell));
    setKept([...kept, key]);
    workspace.reread({ parameters: [...others, cell + field.value.trim()].join(";") });
  };
  const add = (event: Event) => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    const key = String(new FormData(form).get("key")).trim();
    if (key) setKept([...kept, key]);
    form.reset();
  };
  const reset = () => {
    setKept([]);
    workspace.reread({ parameters: "" });
  };

  return (
    <section class="card table-card" data-name={table.name} tabIndex={-1}>
      <header>
        <h2>{table.title}</h2>
        <span class="spacer" />
        <CsvButton result={result} table={table} />
      </header>
      <div class="grid">
        <div class="scroll">
          <table>
            <thead>
              <tr>
                {[...facts.map(({ title }) => title), ...keys].map((title, i) => (
                  <th key={`${i} ${title}`} scope="col" class={alignment(facts[i])}>
                    {title}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {table.cells.map((row, trial) => (
                <tr key={`${trial} ${row[0]}`}>
                  {facts.map((column) => (
                    <td key={column.name} class={alignment(column)}>
                      {row[position(column.name)]}
                    </td>
                  ))}
                  {keys.map((key) => (
                    <td key={PREFIX + key} class="control">
                      <ValueField
                        label={`${key} of ${row[0]}`}
                        value={edited(cellOf(key, trial)) ?? row[position(PREFIX + key)] ?? ""}
                        commit={(field) => edit(key, trial, field)}
                      />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
        <footer>
          <form onSubmit={add}>
            <input
              type="text"
              name="key"
              aria-label="Name of a new parameter"
              placeholder="New parameter"
              required
              pattern="[^;,=@]+"
              title="A name without ; , = or @"
            />{" "}
            <button type="submit" class="small">
              Add parameter
            </button>
          </form>
          {settings.length > 0 && (
            <button type="button" class="small" onClick={reset}>
              Undo edits
            </button>
          )}
          {table.total_rows > table.cells.length && <span>Only the first {table.cells.length} trials are shown.</span>}
        </footer>
      </div>
    </section>
  );
}

/** Keeps what is being typed while results arrive around it. */
function ValueField(props: { label: string; value: string; commit: (field: HTMLInputElement) => void }) {
  const [draft, setDraft] = useState<string>();
  return (
    <input
      type="text"
      size={8}
      aria-label={props.label}
      pattern="[^;]*"
      title="Any text without a semicolon"
      value={draft ?? props.value}
      onInput={({ currentTarget }) => setDraft(currentTarget.value)}
      onChange={({ currentTarget }) => {
        props.commit(currentTarget);
        if (currentTarget.validity.valid) setDraft(undefined);
      }}
    />
  );
}
