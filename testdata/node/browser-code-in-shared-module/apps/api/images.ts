export const isImage = (name: string) => name.endsWith(".png");

export async function download(url: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await fetch(url)).blob());
  link.click();
}
