using System;
using System.IO;
using System.Collections.Concurrent;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Orrery
{
    /// <summary>
    /// One WebSocket. A platform without <see cref="ClientWebSocket"/>, such as Unity's WebGL, needs
    /// an implementation of its own. No member may block.
    /// </summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Sends a text message, as soon as the socket is open and the earlier ones have gone.</summary>
        void Send(string message);

        /// <summary>Returns the bytes of the next message of either kind, or null if none has come yet.</summary>
        /// <exception cref="UnreachableException">The socket has closed, and all its messages are read.</exception>
        byte[]? Receive();
    }

    /// <summary>Reads and writes a <see cref="ClientWebSocket"/> on the thread pool.</summary>
    internal sealed class WebSocketTransport : ITransport
    {
        /// <summary>While this many messages are unread, nothing more is taken from the server.</summary>
        private const int MaxUnread = 256;
        private const int MaxMessageBytes = 65_536;

        private readonly ClientWebSocket socket = new ClientWebSocket();
        private readonly CancellationTokenSource stop = new CancellationTokenSource();
        private readonly ConcurrentQueue<byte[]> incoming = new ConcurrentQueue<byte[]>();
        private readonly SemaphoreSlim room = new SemaphoreSlim(MaxUnread);
        private readonly Uri url;
        private readonly Task reading;
        /// <summary>This ends once the socket is open, and all the messages so far have been sent.</summary>
        private Task writing;

        public WebSocketTransport(Uri url)
        {
            this.url = url;
            var stopped = stop.Token;
            var opening = Task.Run(() => socket.ConnectAsync(url, stopped));
            writing = opening;
            reading = Task.Run(() => ReadAll(opening, stopped));
        }

        public void Send(string message) => writing = SendAfter(writing, Encoding.UTF8.GetBytes(message), stop.Token);

        public byte[]? Receive()
        {
            var hasEnded = reading.IsCompleted;
            if (incoming.TryDequeue(out var message))
            {
                room.Release();
                return message;
            }
            if (!hasEnded) return null;
            var cause = reading.Exception?.GetBaseException();
            throw new UnreachableException($"the connection to {url} has ended: {cause?.Message ?? "it was closed"}", cause);
        }

        public void Dispose()
        {
            stop.Cancel();
            socket.Dispose();
            room.Dispose();
            stop.Dispose();
        }

        /// <summary>A failure to send is not reported, since it ends the reading too.</summary>
        private async Task SendAfter(Task earlier, byte[] message, CancellationToken stopped)
        {
            await earlier.ConfigureAwait(false);
            await socket.SendAsync(message.AsMemory(), WebSocketMessageType.Text, true, stopped).ConfigureAwait(false);
        }

        private async Task ReadAll(Task opening, CancellationToken stopped)
        {
            await opening.ConfigureAwait(false);
            var buffer = new byte[MaxMessageBytes];
            var length = 0;
            while (true)
            {
                var part = await socket.ReceiveAsync(buffer.AsMemory(length), stopped).ConfigureAwait(false);
                if (part.MessageType == WebSocketMessageType.Close) return;
                length += part.Count;
                if (length == MaxMessageBytes) throw new InvalidDataException("a message is too large");
                if (!part.EndOfMessage) continue;
                await room.WaitAsync(stopped).ConfigureAwait(false);
                incoming.Enqueue(buffer.AsSpan(0, length).ToArray());
                length = 0;
            }
        }
    }
}
