import { CommandLine } from "./Copy";
import type { Recipe } from "./recipes";

export function RecipeList({ recipes }: { recipes: readonly Recipe[] }) {
  return (
    <>
      {recipes.map(({ format, about, command }) => (
        <div key={format}>
          <strong>{format}</strong> <span class="muted">{about}</span>
          <CommandLine command={command} />
        </div>
      ))}
    </>
  );
}
