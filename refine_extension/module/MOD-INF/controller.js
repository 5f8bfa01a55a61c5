// Runs inside OpenRefine, on Rhino: ES5 only, and no JSON object before OpenRefine 3.6.
// It adds the panel to the project page and passes the panel's calls to a bridge, so the browser
// talks to one origin and never sees the bridge's token. Anyone can download this file.

var refine = Packages.com.google.refine;
var IOUtils = Packages.org.apache.commons.io.IOUtils;
// Variables here are reset on each request, so bridges are noted in Java's system properties.
var NOTE = "emclean.bridge.";
var ANY_PROJECT = "any";

function init() {
  var scripts = [
    "dom", "bridge", "grid", "score", "advice", "repairs", "steps", "recipe",
    "links", "browse", "deliver", "forms", "pipelines",
    "panel"
  ];
  refine.ClientSideResourceManager.addPaths("project/scripts", module, scripts.map(function (name) {
    return "scripts/" + name + ".js";
  }));
  refine.ClientSideResourceManager.addPaths("project/styles", module, [
    "styles/panel.css", "styles/repairs.css", "styles/pipelines.css"
  ]);
}

function process(path, request, response) {
  var route = path == "announce" ? announce : path == "call" ? call : null;
  if (!route) {
    return;
  }
  var token = request.getParameter("csrf_token");
  var trusted = request.getMethod() == "POST" && token != null &&
    refine.commands.Command.csrfFactory.validToken(token);
  var answer = trusted ? route(request) : '{"code": "error", "message": "Invalid csrf_token"}';
  response.setStatus(trusted ? 200 : 403);
  response.setContentType("application/json; charset=UTF-8");
  response.setHeader("Cache-Control", "no-store");
  response.getOutputStream().write(new java.lang.String(answer).getBytes("UTF-8"));
  butterfly.responded();
}

function announce(request) {
  var bridge = request.getParameter("port") + " " + request.getParameter("token");
  if (/^\d{1,5} [\w-]+$/.test(bridge)) {
    String(request.getParameter("projects")).split(",").forEach(function (project) {
      if (/^\d+$/.test(project) || project == ANY_PROJECT) {
        java.lang.System.setProperty(NOTE + project, bridge);
      }
    });
  }
  return '{"code": "ok"}';
}

function call(request) {
  var project = String(request.getParameter("project"));
  var body = IOUtils.toByteArray(request.getInputStream());
  var keys = /^\d+$/.test(project) ? [project, ANY_PROJECT] : [];
  for (var at = 0; at < keys.length; at++) {
    var bridge = java.lang.System.getProperty(NOTE + keys[at]);
    var answer = bridge == null ? null : forward(String(bridge).split(" "), project, body);
    if (answer != null) {
      return answer;
    }
  }
  return '{"mode": "down"}';
}

// The bridge's answer, or null where no bridge listens.
function forward(bridge, project, body) {
  try {
    var url = new java.net.URL("http://127.0.0.1:" + bridge[0] + "/projects/" + project);
    var connection = url.openConnection(java.net.Proxy.NO_PROXY);
    connection.setConnectTimeout(1000);
    connection.setReadTimeout(600000);
    connection.setInstanceFollowRedirects(false);
    connection.setDoOutput(true);
    // Without a fixed length, Java sends a POST again when the connection drops.
    connection.setFixedLengthStreamingMode(body.length);
    connection.setRequestProperty("Content-Type", "application/json");
    connection.setRequestProperty("Authorization", "Bearer " + bridge[1]);
    connection.getOutputStream().write(body);
    if (connection.getResponseCode() == 413) {
      return '{"error": "That file is too large."}';
    }
    if (connection.getResponseCode() == 500) {
      return '{"error": "The bridge failed. Its terminal says why."}';
    }
    var stream = connection.getInputStream();
    var answer = new java.lang.String(IOUtils.toByteArray(stream), "UTF-8");
    stream.close();
    return answer;
  } catch (error) {
    return null;
  }
}
