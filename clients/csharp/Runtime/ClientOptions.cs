using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>Where to connect, and as whom.</summary>
    public sealed class ClientOptions
    {
        /// <param name="addresses">The addresses of shards, such as https://play.example.com. They are tried in turn.</param>
        public ClientOptions(params string[] addresses) => Addresses = addresses;

        public IReadOnlyList<string> Addresses { get; }

        /// <summary>A token, for a client that has no <see cref="TokenSource"/>.</summary>
        public string? Token { get; set; }

        /// <summary>Gets a fresh token. The client calls it first, and again before each token expires.</summary>
        public Func<Task<string>>? TokenSource { get; set; }

        /// <summary>Names this sequence of commands. No two clients of a subject may share it. The default is random.</summary>
        public string Name { get; set; } = Guid.NewGuid().ToString();

        /// <summary>How long to keep trying when no shard answers.</summary>
        public TimeSpan Patience { get; set; } = TimeSpan.FromMinutes(1);

        /// <summary>Opens a WebSocket.</summary>
        public Func<Uri, ITransport> Transport { get; set; } = url => new WebSocketTransport(url);
    }
}
