import { NoticeBox } from "../shell/Notice";
import type { Route } from "../state/route";
import { useStore } from "../state/store";
import { isLessonMissing, lessons, linkTo, passed } from "./course";

/** The first screen's way in: the lessons that were added, or ours. */
export function LessonList({ added }: { added: boolean }) {
  const offered = useStore(lessons).filter(({ isAdded }) => isAdded === added);
  const answers = useStore(passed);
  if (offered.length === 0) return null;
  return (
    <>
      <h2>{added ? "Your lessons" : "Or take a lesson"}</h2>
      <ol class="lesson-list">
        {offered.map((lesson, index) => {
          const checked = lesson.steps.filter(({ check }) => check);
          const isFinished = checked.length > 0 && checked.every((step) => answers.has(step));
          return (
            <li key={lesson.name}>
              <a href={linkTo(lesson)} data-lesson={lesson.name}>
                <span class="lesson-number" data-passed={isFinished} title={isFinished ? "Finished" : undefined}>
                  {isFinished ? "✓" : index + 1}
                </span>
                <span>
                  <strong>{lesson.title}</strong> <span class="muted">{lesson.about}</span>
                </span>
              </a>
            </li>
          );
        })}
      </ol>
    </>
  );
}

export function MissingLesson({ route }: { route: Route }) {
  if (!isLessonMissing(route)) return null;
  const message = "It is not built in. Drop its Markdown file on this page with its data, or their folder or zip.";
  return <NoticeBox shown={{ problem: "none", title: `Open the lesson “${route.lesson}” to go on`, message }} />;
}
