// The least that a Worker can do to keep a blob: the benchmark's peer.
export default {
  /**
   * @param {Request} request
   * @param {{ SAVES: any }} env
   */
  async fetch(request, env) {
    if (request.method !== "PUT") return new Response((await env.SAVES.get("blob")).body);
    await env.SAVES.put("blob", request.body);
    return new Response(null, { status: 204 });
  },
};
