// What kg2tax wrote into this page.
export const data = JSON.parse(document.getElementById("data").textContent);
