// The home in the rendered book: files come from disk, and there is no desk.

openPage(filesBeside("Keep that folder beside this page, or rerun the cell.")).then((viewer) => {
  if (viewer && namesView()) host.scrollIntoView({ block: host.offsetHeight > innerHeight ? "start" : "end" });
});
