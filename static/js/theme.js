// Loaded as a blocking script, so that the theme is set before the first paint.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const theme = localStorage.getItem("srsweb:theme") || (system.matches ? "dark" : "light");
    document.documentElement.dataset.theme = theme;
    dispatchEvent(new Event("themechange"));
  };
  system.addEventListener("change", apply);
  addEventListener("storage", (event) => event.key === "srsweb:theme" && apply());
  addEventListener("DOMContentLoaded", () => {
    const choice = document.getElementById("theme");
    if (!choice) return;
    choice.value = localStorage.getItem("srsweb:theme") ?? "";
    choice.addEventListener("change", () => {
      localStorage.setItem("srsweb:theme", choice.value);
      apply();
    });
  });
  apply();
}
