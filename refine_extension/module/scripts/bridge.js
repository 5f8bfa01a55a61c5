// Calls to the bridge, by way of this extension's controller.
(function () {
  "use strict";

  const VERSION = "@VERSION@"; // filled in by `emclean-refine install`
  let token = null;

  async function post(call) {
    token = token || (await (await fetch("command/core/get-csrf-token")).json()).token;
    const query = new URLSearchParams({ project: theProject.id, csrf_token: token });
    return fetch("extension/emclean/call?" + query, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ ...call, version: VERSION }),
    });
  }

  // Never rejects: where the bridge or OpenRefine itself does not answer, the mode is "down".
  Emclean.call = async function (action, details) {
    try {
      let response = await post({ action, ...details });
      if (response.status === 403) {
        token = null;
        response = await post({ action, ...details });
      }
      return await response.json();
    } catch (error) {
      return { mode: "down", refine: "down" };
    }
  };
})();
