import { Link, Navigate, Outlet, useParams } from '@tanstack/react-router';
import { FolderGit2, FolderPlus, FolderX } from 'lucide-react';
import { useEffect } from 'react';
import { Button, buttonClass } from '../ui/button.tsx';
import { WithCode } from '../ui/code.tsx';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded, Skeleton } from '../ui/states.tsx';
import { rememberProject, useCurrentProject, useProjects } from './current-project.ts';
import { openAddProject } from './project-switcher.tsx';

export function HomePage() {
  const projects = useProjects();
  const project = useCurrentProject();
  if (project) return <Navigate to="/projects/$projectId" params={{ projectId: project.id }} replace />;
  return (
    <Page title="Welcome">
      <Loaded query={projects}>
        {() => (
          <EmptyState
            icon={FolderGit2}
            title="Add your first project"
            description={
              <WithCode text="A project is a git repository. Choose one here, or run `signalbox` inside it." />
            }
          >
            <Button variant="primary" icon={FolderPlus} onClick={openAddProject}>
              Choose a folder
            </Button>
          </EmptyState>
        )}
      </Loaded>
    </Page>
  );
}

/** Around every screen of one project. */
export function ProjectFrame() {
  const { projectId } = useParams({ from: '/projects/$projectId' });
  const { data, isFetching } = useProjects();
  const known = data?.some(({ id }) => id === projectId);
  useEffect(() => {
    if (known) rememberProject(projectId);
  }, [known, projectId]);
  if (known !== false) return <Outlet />;
  if (isFetching) return <Skeleton />;
  return (
    <Page title="Project">
      <EmptyState
        icon={FolderX}
        title="There is no such project"
        description="It may have been removed. Adding its folder again brings its tasks back."
      >
        <Button onClick={openAddProject}>Add a project</Button>
        <Link to="/" className={buttonClass('ghost')}>
          Go to the board
        </Link>
      </EmptyState>
    </Page>
  );
}
