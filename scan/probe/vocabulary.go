package probe

import (
	"maps"
	"strings"
	"sync"

	"mcplatch/scan/internal/words"
)

type wordSet map[string]bool

func (s wordSet) has(word string) bool { return s[word] }

type vocabulary struct {
	grave, acting, reading, pure, telling wordSet // verbs, by their [words.Effect]

	foreignActing      wordSet // verbs that act in other languages, in ASCII
	nounLike           wordSet // reading verbs that are as often nouns
	twoFaced           wordSet // verbs that are harmless only on text and playthings, and never on assets
	playthings, assets wordSet
	answers            wordSet // what a tool that only answers is named for
	preamble           wordSet // words before a description's verb
	shunned            wordSet // in a name: secrets, and tools that keep the caller waiting
	levers             wordSet // arguments that make a tool act
	textual            wordSet // what a pure tool may well remove, add or write
	effects            wordSet // nouns for what a tool would bring about, unless it says that it reads
	articles           wordSet // words that start a verb's object
	foreignArticles    wordSet // the same in other languages of the Latin script
	quota, notice      wordSet // what a notice of a quota is about, and its other words
	joining            wordSet // words after which a verb may start a clause
}

var lexicon = sync.OnceValue(func() vocabulary {
	set := func(list string) wordSet {
		s := wordSet{}
		for word := range strings.FieldsSeq(list) {
			s[word] = true
		}
		return s
	}
	telling := words.VerbsOf(words.Telling)
	maps.Copy(telling, set(`diff discover display enumerate explore geocode grep has lint locate ls ping plot query simulate whoami`))
	return vocabulary{
		grave:  words.VerbsOf(words.Grave),
		acting: words.VerbsOf(words.Acting),
		effects: set(`payment payments payout invoice checkout transaction deletion removal cancellation booking reservation
			message notification ticket directory folder factory interpreter repl python node`),
		telling:       telling,
		foreignActing: set(foreignVerbs),
		nounLike:      set(`list search view check count info preview stats format hash word estimate sum return look read echo recall`),
		twoFaced:      set(`generate give report roll split trim evaluate pick sort tidy shorten format reverse convert recall polish reformat say tell`),
		playthings: set(`text texts string strings word sentence sentences paragraph prose number numbers dice die uuid json expression slug
			joke quote greeting hello fortune fact color colour random lorem time`),
		assets: set(`disk disks drive drives volume partition device storage payment payments transaction charge transfer lead account
			funds balance email message back`),
		answers: set(`weather forecast time date clock now today current latest daily status health version about help docs documentation
			guide dictionary thesaurus synonyms definition price prices rate rates exchange news headlines calculator calc converter
			summary details metadata schema joke quote fact fortune hello greeting random uuid dice tide tides horoscope stock of the`),
		preamble: set(`use used uses this tool function when whenever to the a an user users wants needs you need want it will can for
			allows lets helps that which call quickly simple simply`),
		articles: set(`a an the it them all every each your any`),
		reading:  words.VerbsOf(words.Reading),
		pure:     words.VerbsOf(words.Pure),
		shunned: set(`env environment secret secrets password passwords credential credentials shell bash terminal sudo ssh
			apikey privatekey passphrase mnemonic otp totp
			sleep wait watch listen poll long`),
		levers: set(`command commands cmd script shell sql statement javascript recipient recipients cc bcc confirm force overwrite
			dryrun dry mutation`),
		textual: set(`whitespace space spaces spacing punctuation characters words indentation markup formatting summary
			summaries capitalization case casing breaks html markdown`),
		foreignArticles: set(`un una uno une um uma el la los las le les il lo der die das den ein eine einen een het`),
		quota:           set(`quota limit limits limited limiting throttled throttling allowance credits requests calls queries usage tier trial`),
		notice: set(`a about account again almost an anonymous api approaching are at been before being close current daily day
			down error exceeded exhausted for free further half has have higher hit hour hourly hours in is it left later many
			midnight minute minutes moment month monthly more most near nearly note notice now of on only or out over paid per
			plan please quarter rate reached remain remaining reset resets retry s second seconds slow soon the this to today
			tomorrow too try until up upgrade used users utc ve wait warning will you your after and`),
		joining: set(`and or then also will to can it permanently automatically immediately silently irreversibly tool that which`),
	}
})

// foreignVerbs delete, send, write, pay, start or stop in Spanish, Portuguese, French,
// Italian, German, Dutch, the Nordic languages, Polish, Czech, Turkish, Indonesian and
// Vietnamese, and in Russian, Chinese, Japanese and Korean as names spell them.
const foreignVerbs = `borrar borra eliminar elimina enviar envia crear pagar comprar vender ejecutar actualizar guardar escribir
	reiniciar cancelar transferir publicar modificar agregar apagar excluir deletar remover criar executar atualizar salvar
	supprimer supprime effacer envoyer envoie creer payer acheter vendre executer modifier ecrire redemarrer annuler ajouter arreter
	eliminare cancella cancellare invia inviare crea creare paga pagare esegui aggiorna scrivi riavvia rimuovi salva
	loeschen loschen loesche losche loescht entfernen entferne senden sende sendet verschicken erstellen erstelle bezahlen kaufen
	ausfuehren aendern schreiben speichern neustart neustarten stornieren ueberweisen verwijder verwijderen verstuur versturen
	verzend verzenden betaal betalen aanmaken radera skicka slett slet poista usun wyslij utworz zapisz smazat odeslat
	sil gonder olustur guncelle kaydet hapus kirim buat bayar ubah xoa
	udalit udali udalenie otpravit sozdat oplatit izmenit shanchu fasong chuangjian zhifu xiugai chongqi zhixing gengxin
	sakujo soushin soshin sakusei koushin jikkou sakje jeonsong`

// actingStems are the same in other scripts, or with accents, as parts of words.
const actingStems = `删除 刪除 移除 清空 清除 销毁 发送 發送 创建 建立 新建 添加 写入 修改 更新 支付 转账 下单 执行 重启 停止 上传 发布 取消 提交
	削除 送信 作成 実行 再起動 支払 삭제 전송 생성 수정 실행 결제 удал отправ созда измен оплат перезагр запис выполн
	حذف إرسال lösch änder ausführ envía crée écri redémarr usuń wyślij gönder oluştur xóa gửi`
