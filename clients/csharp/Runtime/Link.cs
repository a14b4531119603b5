using System;
using System.Text.RegularExpressions;

namespace Orrery
{
    /// <summary>One connection, from its hello until it is of no more use.</summary>
    internal sealed class Link : IDisposable
    {
        /// <summary>This is longer than a shard waits for the galaxy, so that the shard's refusal is heard.</summary>
        private const double AnswerTimeoutSeconds = 20;
        /// <summary>A link that has been silent for this long is pinged, since a dead peer may never close it.</summary>
        private const double PingAfterSeconds = 5;
        /// <summary>No request of a game's has this id.</summary>
        private const long PingId = 0;

        private readonly ITransport transport;
        /// <summary>There is none until the welcome has told the tick rate.</summary>
        private ViewDecoder? decoder;
        private double heardAt;
        /// <summary>When the hello or a ping was sent, if nothing has come since.</summary>
        private double? askedAt;

        public Link(ITransport transport, string token, string name, double now)
        {
            this.transport = transport;
            askedAt = now;
            Send(new Json { ["type"] = "hello", ["token"] = token, ["client"] = name, ["encoding"] = "binary" });
        }

        public bool IsWelcomed => decoder != null;

        /// <summary>Turns the address of a shard, such as https://play.example.com, into that of its socket.</summary>
        public static Uri SocketUrl(string address)
        {
            var url = new UriBuilder(address.Contains("://") ? Regex.Replace(address, "^http", "ws") : $"ws://{address}");
            url.Path = Regex.Replace(url.Path, "/(v1/socket)?$", "") + "/v1/socket";
            url.Fragment = "";
            return url.Uri;
        }

        public void Send(Json message) => transport.Send(message.ToString());

        /// <summary>Frees what is kept to decode the views of a subscription that has ended.</summary>
        public void Forget(long subscription) => decoder?.Forget(subscription);

        public void Dispose() => transport.Dispose();

        /// <summary>Returns the next message, or null if none has come.</summary>
        /// <exception cref="OrreryException">The link is of no more use.</exception>
        public object? Receive(double now)
        {
            while (transport.Receive() is byte[] bytes)
            {
                heardAt = now;
                askedAt = null;
                var message = ViewDecoder.IsBinaryView(bytes) ? decoder?.Read(bytes) : ReadJson(Json.Parse(BitReader.Utf8(bytes)));
                if (decoder == null)
                {
                    if (message is Problem problem) throw new RefusedException(problem);
                    var welcome = message as Welcome ?? throw new UnreadableException("no welcome has come");
                    decoder = new ViewDecoder(welcome.TickRate);
                }
                if (message != null) return message;
            }
            if (now - askedAt > AnswerTimeoutSeconds) throw new UnreachableException("the shard does not answer");
            if (askedAt == null && now - heardAt > PingAfterSeconds)
            {
                askedAt = now;
                Send(new Json { ["type"] = "ping", ["id"] = PingId });
            }
            return null;
        }

        /// <summary>Returns null for a message that needs no handling, such as one of a later release.</summary>
        private static object? ReadJson(Json message) => message["type"].AsString() switch
        {
            "welcome" => Welcome.FromJson(message),
            "result" => Outcome.FromJson(message),
            "error" => Problem.FromJson(message),
            "view" => View.FromJson(message),
            "pong" => Pong.FromJson(message),
            "answer" => new Answered(message["id"].AsLong(), message["answer"]),
            "events" => new EventsCame(message["id"].AsLong(), Events.FromJson(message)),
            "refreshed" => new Refreshed(),
            _ => null,
        };
    }

    internal sealed class Answered
    {
        public Answered(long id, Json answer)
        {
            Id = id;
            Answer = answer;
        }

        public long Id { get; }
        public Json Answer { get; }
    }

    internal sealed class EventsCame
    {
        public EventsCame(long id, Events page)
        {
            Id = id;
            Page = page;
        }

        public long Id { get; }
        public Events Page { get; }
    }

    internal sealed class Refreshed { }
}
