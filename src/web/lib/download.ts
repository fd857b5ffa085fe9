/** A plain link can't carry the token, so a reply is fetched first and saved from memory. */
export async function download(reply: Promise<Response>, fileName: string): Promise<void> {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await (await reply).blob());
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
