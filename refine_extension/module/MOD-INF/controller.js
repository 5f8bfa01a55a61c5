// Runs inside OpenRefine, on Rhino: ES5 only, and no JSON object before OpenRefine 3.6.
// It adds the panel to the project page and passes the panel's calls to a bridge, so the browser
// talks to one origin and never sees the bridge's token. Anyone can download this file.

var refine = Packages.com.google.refine;
var IOUtils = Packages.org.apache.commons.io.IOUtils;
// Variables here are reset on each request, so bridges are noted in Java's system properties.
var NOTE = "emclean.bridge.";
var ANY_PROJECT = "any";
// `emclean-refine install` fills these in.
var VERSION = "@VERSION@";
var MOST_BYTES = Number("@MOST_BYTES@");
var ANSWER_MS = 600000;
var PING_MS = 10000;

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
  response.getOutputStream().write(bytes(answer));
  butterfly.responded();
}

function bytes(text) {
  return new java.lang.String(text).getBytes("UTF-8");
}

// A project stays with the bridge that has it, for as long as that one answers.
function announce(request) {
  var bridge = request.getParameter("port") + " " + request.getParameter("token");
  var projects = String(request.getParameter("projects")).split(",").filter(function (project) {
    return /^\d{1,5} [\w-]+$/.test(bridge) && (/^\d+$/.test(project) || project == ANY_PROJECT);
  });
  var taken = false;
  projects.forEach(function (project) {
    var holder = java.lang.System.getProperty(NOTE + project);
    if (holder != null && holder != bridge && forward(holder, 0, bytes('{"action": "ping"}'), PING_MS) != null) {
      taken = true;
    } else {
      java.lang.System.setProperty(NOTE + project, bridge);
    }
  });
  return '{"code": "ok", "version": "' + VERSION + '", "taken": ' + taken + "}";
}

function call(request) {
  var project = String(request.getParameter("project"));
  var body = new java.io.ByteArrayOutputStream();
  // OpenRefine's heap holds the user's projects, so no more than the limit is taken into it.
  IOUtils.copyLarge(request.getInputStream(), body, 0, request.getContentLength() > MOST_BYTES ? 0 : MOST_BYTES);
  if (IOUtils.skip(request.getInputStream(), java.lang.Integer.MAX_VALUE) > 0) {
    // A file travels as base64, which takes four bytes for three.
    return '{"error": "The panel takes files of up to ' + (0.75 * MOST_BYTES) / 1e6 +
      ' MB. Give a larger one to `emclean-refine clean`."}';
  }
  var keys = /^\d+$/.test(project) ? [project, ANY_PROJECT] : [];
  for (var at = 0; at < keys.length; at++) {
    var bridge = java.lang.System.getProperty(NOTE + keys[at]);
    var answer = bridge == null ? null : forward(bridge, project, body.toByteArray(), ANSWER_MS);
    if (answer != null) {
      return answer;
    }
  }
  return '{"mode": "down"}';
}

// The bridge's answer, or null where no bridge listens.
function forward(note, project, body, patience) {
  var bridge = String(note).split(" ");
  try {
    var url = new java.net.URL("http://127.0.0.1:" + bridge[0] + "/projects/" + project);
    var connection = url.openConnection(java.net.Proxy.NO_PROXY);
    connection.setConnectTimeout(1000);
    connection.setReadTimeout(patience);
    connection.setInstanceFollowRedirects(false);
    connection.setDoOutput(true);
    // Without a fixed length, Java sends a POST again when the connection drops.
    connection.setFixedLengthStreamingMode(body.length);
    connection.setRequestProperty("Connection", "close");
    connection.setRequestProperty("Content-Type", "application/json");
    connection.setRequestProperty("Authorization", "Bearer " + bridge[1]);
    connection.getOutputStream().write(body);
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
